// The scene as a list of things: an A-Frame entity, or else one object or instance that three.js draws.

import { effects } from "./effects.js";
import { headset } from "./headset.js";
import { cached } from "./hooks.js";
import { countOf, hasInstances, pieceOf, revisionOf, standInOf, standInsFor } from "./instances.js";
import {
  ambienceOf,
  finishOf,
  isDrawn,
  isOpaque,
  materialsOf,
  textComponents,
  textOf,
} from "./looks.js";
import { christen, kindOf } from "./names.js";
import { Piece, isLettering, shapeOf } from "./shapes.js";
import { beat } from "./signals.js";
import { stage } from "./stage.js";
import { emptyBox, equal, grow, sizeOf, translation } from "./vectors.js";

const MOST_THINGS = 10_000;
const SKY_METRES = 150;
const WORN_COMPONENT = /^(camera$|tracked-controls|hand-controls|hand-tracking|laser-controls)/;

export const scenery = {
  /** In the order of the scene graph. What the player wears and the sky are left out. */
  things: [],
  byId: new Map(),
  /** Goes up when something moves, comes or goes. */
  revision: 0,
};
const byNode = new WeakMap();
const byDrawn = new WeakMap();
const backdrop = new Map();

export const thingDrawnAs = (object, instance) =>
  byNode.get(standInOf(object, instance)) ?? byDrawn.get(object);
export const thingAt = (node) => byNode.get(node);

const entityAt = (node) =>
  node.el?.object3D === node && node.el.isEntity && !node.el.isScene ? node.el : null;

function isWorn(node, el) {
  const follows = (input) => [input.targetRaySpace, input.gripSpace].includes(node.xrSpace);
  if (node.isCamera || node.isWorn || stage.grips.has(node)) return true;
  // IWSDK keeps the head, the hands and their models in one node.
  if (node.gripSpaces && node.raySpaces) return true;
  // react-three-fiber names the space that a group follows.
  if (node.xrSpace) return headset.device.inputSources.some(follows);
  return el !== null && Object.keys(el.components).some((name) => WORN_COMPONENT.test(name));
}

function enlist(node, el, state, found) {
  const thing = cached(byNode, node, () => ({ node, el, pieces: [], states: new Set() }));
  found.things.push(Object.assign(thing, state, { drawn: [], label: "" }));
  return thing;
}

function collect(node, above, found) {
  const el = entityAt(node);
  const isDrawable = node.geometry?.attributes?.position && node.material;
  const shown = above.shown && node.visible;
  // What the player has picked up stays a thing, although it hangs from a controller.
  const worn = node !== headset.held && (above.worn || isWorn(node, el));
  let { thing } = above;
  const parent = thing ?? null;
  const canSplit = isDrawable && hasInstances(node) && !(el || thing?.el || worn || stage.adapter);
  const standIns = canSplit && standInsFor(node);
  if (standIns) {
    for (const each of standIns)
      enlist(each, null, { parent, shown: shown && each.visible, worn }, found).drawn.push(node);
  } else {
    if (el || (isDrawable && !thing?.el)) thing = enlist(node, el, { parent, shown, worn }, found);
    if (isDrawable) thing.drawn.push(node);
    if (isDrawable) byDrawn.set(node, thing);
  }
  if (node.isLight && shown && !worn) found.lights.push(node);
  found.visit(node);
  for (const child of node.children) collect(child, { thing, shown, worn }, found);
}

function piecesOf(object) {
  if (!hasInstances(object))
    return [new Piece(object, shapeOf(object), [...object.matrixWorld.elements])];
  return Array.from({ length: countOf(object) }, (_, n) => pieceOf(object, n));
}

/** What the pieces of a thing depend on, with its matrix first, and how to make them. */
function placementOf({ node, drawn, shown }) {
  if (node.instance !== undefined) {
    const piece = pieceOf(node.parent, node.instance, node);
    if (piece) node.matrixWorld.elements = piece.matrix;
    return [[...node.matrixWorld.elements, shown, piece?.shape], () => [piece]];
  }
  const bodies = drawn.filter((object) => object.visible || !shown);
  const parts = bodies.flatMap((object) => [
    object.isBatchedMesh ? object.geometry.attributes.position.version : shapeOf(object),
    ...revisionOf(object),
    ...(object === node ? [] : object.matrixWorld.elements),
  ]);
  return [[...node.matrixWorld.elements, shown, ...parts], () => bodies.flatMap(piecesOf)];
}

/** Bring its pieces and its box up to date. */
export function measure(thing) {
  const [placement, makePieces] = placementOf(thing);
  if (thing.placement && equal(placement, thing.placement)) return;
  thing.placement = placement;
  thing.pieces = makePieces().filter((piece) => piece && !piece.shape.isEmpty);
  const corners = thing.pieces.flatMap(({ box }) => [box.slice(0, 3), box.slice(3)]);
  thing.box = (corners.length ? corners : [translation(placement)]).reduce(grow, emptyBox());
  scenery.revision++;
}

function noticeChange(what, state) {
  if (backdrop.has(what) && backdrop.get(what) !== state) effects.add(`${what} changed`);
  backdrop.set(what, state);
}

function inspect(thing) {
  beat();
  thing.materials = materialsOf(thing);
  thing.text = textOf(thing);
  if (thing.text) {
    thing.label = thing.text;
    if (thing.parent) thing.parent.label ||= thing.text;
  }
  if (thing.worn) return;
  measure(thing);
  thing.kind ??= kindOf(thing);
  thing.present = thing.shown && thing.box.every(Number.isFinite);
  thing.tangible =
    thing.present && isDrawn(thing) && !(thing.drawn[0] && thing.drawn.every(isLettering));
  const opaque = thing.tangible && isOpaque(thing);
  if (opaque !== thing.opaque) scenery.revision++;
  thing.opaque = opaque;
}

function relist(things) {
  if (equal(things, scenery.things)) return;
  const staying = new Set(things);
  for (const [id, thing] of scenery.byId) if (!staying.has(thing)) scenery.byId.delete(id);
  christen(
    things.filter((thing) => scenery.byId.get(thing.id) !== thing),
    scenery.byId,
  );
  scenery.things = things;
  scenery.revision++;
}

/** Read the scene anew. `visit` is shown each node. */
export function survey(visit) {
  if (stage.isBlind) return relist([]);
  stage.adapter?.refresh();
  const found = { things: [], lights: [], visit };
  collect(stage.scene, { shown: true, worn: false }, found);
  const all = found.things.filter((thing) => thing.drawn.length || textComponents(thing.el).length);
  if (all.length > MOST_THINGS) throw new RangeError(`it has over ${MOST_THINGS} objects`);
  all.forEach(inspect);
  const isSky = (thing) =>
    !thing.worn && sizeOf(thing.box).every((side) => side > SKY_METRES && side < Infinity);
  relist(all.filter((thing) => !thing.worn && !isSky(thing)));
  noticeChange("the lighting", ambienceOf(stage.scene, found.lights));
  noticeChange("the sky", String(all.filter(isSky).map(finishOf)));
  const carried = all.filter((thing) => thing.worn);
  noticeChange("what the player carries", String(carried.map((thing) => thing.text + thing.shown)));
}
