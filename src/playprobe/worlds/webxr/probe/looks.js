// How a thing looks, and what the app has written on it.

import { clock } from "./clock.js";
import { cached, spy } from "./hooks.js";
import { tintOf } from "./instances.js";

const LONGEST_TEXT = 200;
const MOST_FIELDS = 24;
const TEXT_COMPONENT = /^(troika-)?text(-geometry)?(__|$)/;
const SEE_THROUGH = 0.9;
const UNSEEN = 0.02;

const writings = new WeakMap();

/** Labels are often drawn on a canvas that serves as a texture. */
export function watchWriting() {
  for (const context of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    spy(context.prototype, "fillText", (pen, [text, x, y]) => {
      const writing = cached(writings, pen.canvas, () => ({}));
      if (writing.frame !== clock.frame)
        Object.assign(writing, { frame: clock.frame, lines: new Map() });
      writing.lines.set(String(text), middleOf(pen, text, Number(x), Number(y)));
    });
  }
}

/** As shares of the canvas's width and height. */
function middleOf(pen, text, x, y) {
  const ink = pen.measureText(text);
  const middle = pen.getTransform().transformPoint({
    x: x + (ink.actualBoundingBoxRight - ink.actualBoundingBoxLeft) / 2,
    y: y + (ink.actualBoundingBoxDescent - ink.actualBoundingBoxAscent) / 2,
  });
  return [middle.x / pen.canvas.width, middle.y / pen.canvas.height];
}

export const writingOnCanvas = (canvas) => writings.get(canvas)?.lines ?? new Map();
export const writingOn = (material) => writingOnCanvas(material.map?.image);

export const materialsOf = (thing) => thing.drawn.flatMap((object) => object.material ?? []);

function opacityOf(material) {
  if (!material.visible) return 0;
  return (material.transparent ? material.opacity : 1) * (1 - (material.transmission ?? 0) / 2);
}

export const isDrawn = (thing) => thing.materials.some((material) => opacityOf(material) > UNSEEN);

export const isOpaque = (thing) =>
  thing.materials.some(
    (material) =>
      opacityOf(material) > SEE_THROUGH &&
      !material.wireframe &&
      !material.alphaTest &&
      !(material.transparent && (material.map || material.isShaderMaterial)),
  );

export function textComponents(el) {
  return Object.entries(el?.components ?? {}).filter(([name]) => TEXT_COMPONENT.test(name));
}

export function textOf({ el, drawn, materials }) {
  const texts = [
    ...textComponents(el).map(([, component]) => component.data?.value),
    ...drawn.map((object) => object.text ?? object.geometry.parameters?.text),
    ...materials.flatMap((material) => [...writingOn(material).keys()]),
  ];
  const words = texts.filter((text) => ["string", "number"].includes(typeof text));
  return [...new Set(words)].join(" ").trim().slice(0, LONGEST_TEXT).toWellFormed();
}

/** That of a material, as it shows on a thing. */
export function colourOf({ node }, { color }) {
  const tint = node.instance !== undefined && tintOf(node.parent, node.instance);
  return tint ? color.clone().fromArray(tint).multiply(color) : color;
}

/** The properties that a player can see. */
export function looksOf(thing) {
  const looks = { visible: thing.shown };
  const material = thing.materials.find((each) => each.color?.isColor);
  if (material) {
    looks.colour = `#${colourOf(thing, material).getHexString()}`;
    looks.opacity = Math.round(opacityOf(material) * 100) / 100 || 0;
    if (material.emissive?.isColor) looks.glow = `#${material.emissive.getHexString()}`;
  }
  if (thing.text) looks.text = thing.text;
  return looks;
}

const isPlain = (value) => ["boolean", "string"].includes(typeof value) || Number.isFinite(value);

/** What the app keeps on the thing: `userData`, and A-Frame's states and `data-` attributes. */
export function stateOf(thing) {
  const { el, node } = thing;
  for (const state of el?.states ?? []) if (!state.startsWith("cursor-")) thing.states.add(state);
  const fields = [
    ...Object.entries(node.userData ?? {}),
    ...Object.entries(el?.dataset ?? {}),
    ...[...thing.states].map((state) => [state, el.is(state)]),
  ];
  const plain = fields.filter(([, value]) => isPlain(value)).slice(0, MOST_FIELDS);
  const clip = (value) => (value.slice ? value.slice(0, LONGEST_TEXT).toWellFormed() : value);
  return Object.fromEntries(plain.map(([name, value]) => [name, clip(value)]));
}

const summarise = (value) =>
  value?.isTexture
    ? value.id + "." + value.version
    : (value?.toArray?.() ?? (isPlain(value) ? value : ""));

/** Changes with whatever else shows: turns, textures, uniforms, morphs and poses. */
export function finishOf({ node, drawn, materials }) {
  const isInstance = node.instance !== undefined;
  const ofObjects = drawn.map((object) => [
    object.visible,
    object.geometry.id,
    object.geometry.attributes.color?.version,
    object.geometry.attributes.position.version,
    object.geometry.drawRange?.count,
    isInstance
      ? tintOf(object, node.instance)
      : [object.instanceColor, object.instanceMatrix, object._matricesTexture].map(
          (each) => each?.version,
        ),
    object.morphTargetInfluences,
    (isInstance ? node : object).matrixWorld.elements
      .slice(0, 11)
      .map((part) => Math.round(part * 1000)),
    object.skeleton?.bones.reduce((sum, bone) => sum + bone.quaternion.x + bone.quaternion.w, 0),
  ]);
  const ofMaterials = materials.map((material) => [
    material.id,
    material.wireframe,
    material.roughness,
    material.metalness,
    material.emissiveIntensity,
    [material.color, material.emissive, material.map, material.map?.offset].map(summarise),
    Object.values(material.uniforms ?? {}).map((uniform) => summarise(uniform?.value)),
  ]);
  return String([ofObjects, ofMaterials]);
}

export function ambienceOf({ background, environment, fog }, lights) {
  const lit = lights.map((light) => [light.intensity, light.color, ...light.matrixWorld.elements]);
  return String(
    [background, environment, fog?.color, fog?.far, fog?.density, ...lit.flat()].map(summarise),
  );
}
