// Babylon's matrices, colours, geometries and materials, in the shapes of three.js.

import { cached, spy } from "../hooks.js";

const BOTH_SIDES = 2;
const MOST_SUMMED = 32_000;
const COLOURS = ["diffuseColor", "albedoColor", "baseColor", "color"];
const TEXTURES = ["diffuseTexture", "albedoTexture", "baseTexture", "emissiveTexture"];
const SETTINGS = [
  "specularColor",
  "ambientColor",
  "reflectivityColor",
  "metallic",
  "roughness",
  "emissiveIntensity",
  "disableLighting",
  "pointsCloud",
];
const UNIFORMS = [
  "_floats",
  "_ints",
  "_colors3",
  "_colors4",
  "_vectors2",
  "_vectors3",
  "_vectors4",
];

const geometries = new WeakMap();
const materials = new WeakMap();
const maps = new WeakMap();

/** A left-handed scene is turned right-handed by negating z. */
export const rightHanded = (numbers, scene) =>
  Array.from(numbers, (n, i) => (i % 4 === 2 && !scene.useRightHandedSystem ? 0 - n : n));

export const digest = (value) => String(value?.asArray?.() ?? value?.uniqueId ?? value ?? "");

export function checksum(numbers) {
  let sum = 0;
  for (let i = 0; i < Math.min(numbers.length, MOST_SUMMED); i++) sum += numbers[i] * (i + 1);
  return sum;
}

export function colourOf({ r, g, b }) {
  const byte = (share) => Math.round(255 * Math.min(Math.max(share, 0), 1));
  const hex = (byte(r) << 16) | (byte(g) << 8) | byte(b);
  return {
    isColor: true,
    getHex: () => hex,
    getHexString: () => hex.toString(16).padStart(6, "0"),
    toArray: () => [r, g, b],
  };
}

export function makeGeometry(id, type, positions, indices) {
  const part = (k) => (i) => positions[3 * i + k];
  const [getX, getY, getZ] = [0, 1, 2].map(part);
  return {
    id,
    type,
    attributes: { position: { count: positions.length / 3, itemSize: 3, getX, getY, getZ } },
    index: indices?.length ? { count: indices.length, getX: (i) => indices[i] } : null,
  };
}

/** A skinned mesh keeps the pose in which it was first seen. */
export function geometryOf(mesh) {
  const { geometry } = mesh.sourceMesh ?? mesh;
  const known = cached(geometries, mesh.skeleton ? mesh : geometry, () => {
    const entry = { updates: 0 };
    spy(geometry, "_notifyUpdate", () => entry.updates++);
    return entry;
  });
  if (known.readAt !== known.updates) {
    const posed = mesh.skeleton && mesh.getPositionData?.(true, true);
    const positions = posed || mesh.getVerticesData("position") || [];
    const id = `${geometry.uniqueId}.${known.updates}`;
    known.twin = makeGeometry(id, "mesh", positions, mesh.getIndices());
    known.readAt = known.updates;
  }
  return known.twin;
}

export const texturesOf = (material) =>
  TEXTURES.map((name) => material?.[name]).filter((texture) => texture);

function mapOf(texture) {
  // A GUI redraws itself at every hover, so its controls are read instead.
  const isPainted = texture.getContext && !texture.rootContainer;
  const known = cached(maps, texture, () => {
    const map = { isTexture: true, id: texture.uniqueId, version: 0 };
    if (isPainted) spy(texture, "update", () => map.version++);
    return map;
  });
  const offset = String([texture.uOffset, texture.vOffset, texture.url]);
  return Object.assign(known, { offset, image: isPainted ? texture.getContext().canvas : null });
}

function settingsOf(material) {
  return [
    ...SETTINGS.map((name) => material[name]),
    ...UNIFORMS.flatMap((name) => Object.values(material[name] ?? {})),
    ...(material.getInputBlocks?.() ?? [])
      .filter((b) => b.isUniform && !b.isSystemValue)
      .map((b) => b.value),
    ...material.getActiveTextures().map((texture) => texture.uniqueId),
  ];
}

function materialOf(material, mesh, extras) {
  const twins = cached(materials, mesh, () => new Map());
  const twin = cached(twins, material?.uniqueId, () => ({ side: BOTH_SIDES, visible: true }));
  const colour = COLOURS.map((name) => material?.[name]).find((each) => each?.r !== undefined);
  const [texture] = texturesOf(material);
  const opacity = (material?.alpha ?? 1) * mesh.visibility;
  const hasHoles = Boolean(material?.opacityTexture || texture?.hasAlpha);
  return Object.assign(twin, {
    id: material?.uniqueId,
    color: colour && colourOf(colour),
    emissive: material?.emissiveColor && colourOf(material.emissiveColor),
    opacity,
    transparent: opacity < 1 || hasHoles,
    alphaTest: hasHoles,
    wireframe: material?.wireframe,
    map: texture && mapOf(texture),
    uniforms: {
      all: { value: [...extras, ...(material ? settingsOf(material) : [])].map(digest).join() },
    },
  });
}

/** `extras` is whatever else of the mesh shows. */
export function materialsOn(mesh, extras) {
  const all = mesh.material?.subMaterials ?? [mesh.material];
  return all.map((material) => materialOf(material, mesh, extras));
}
