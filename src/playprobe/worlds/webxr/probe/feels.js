// Listens in on the app's tests of distance and overlap: which things they hold against a hand,
// against the head, or against what is being carried.

import { casting } from "./casts.js";
import { clock } from "./clock.js";
import { headset, limbs, whereIs } from "./headset.js";
import { lineage } from "./hooks.js";
import { isBuilding } from "./pointers.js";
import { stage } from "./stage.js";
import { scenery } from "./things.js";
import { centreOf, translation } from "./vectors.js";

// A fingertip is this far from where the hand is tracked.
const NEAR_A_LIMB = 0.2;
const SAME_POINT = 0.01;
const MOST_IN_A_STEP = 5000;

export const feeling = { carried: null };
const pending = new Map();
const spied = new WeakSet();
const body = { frame: -1, parts: [] };

// The odd offset keeps round coordinates away from where rounding errors would part them.
const keyOf = (point) => String(point.map((at) => Math.round(at * 100 + 0.137)));
const gap = ({ x, y, z }, point) => Math.hypot(x - point[0], y - point[1], z - point[2]);
const originOf = (node) => translation(node.matrixWorld.elements);

function limbAt(point) {
  if (body.frame !== clock.frame) {
    const parts = headset.isFlat ? [limbs.head] : Object.values(limbs);
    Object.assign(body, { frame: clock.frame, parts: parts.map((part) => [part, whereIs(part)]) });
  }
  let [nearest, least] = [null, NEAR_A_LIMB];
  for (const [part, position] of body.parts) {
    if (gap(point, position) < least) [nearest, least] = [part, gap(point, position)];
  }
  return nearest;
}

function isCarried(point) {
  const { node, box } = feeling.carried;
  const points = [centreOf(box), ...lineage(node).slice(0, -1).map(originOf)];
  return points.some((each) => gap(point, each) < SAME_POINT);
}

function notice(a, b) {
  if (casting.depth || pending.size > MOST_IN_A_STEP) return;
  const subjectAt = feeling.carried ? isCarried : limbAt;
  const [first, second] = [subjectAt(a), subjectAt(b)];
  // What is carried may be just where its socket is, but a limb is not tested against a limb.
  if (feeling.carried ? !(first || second) : !first === !second) return;
  const { x, y, z } = first ? b : a;
  const where = keyOf([x, y, z]);
  if (feeling.carried) return void pending.set(where, { where });
  const feel = { part: first || second, button: casting.button, bare: headset.bare };
  pending.set(`${where} ${nameOfFeel(feel)}`, { where, feel });
}

const nameOfFeel = ({ part, button, bare }) => `${part.name} ${button} ${bare}`;

function middleOf(shape) {
  if (!shape.isBox3) return shape.center ?? shape;
  const { min, max } = shape;
  return { x: (min.x + max.x) / 2, y: (min.y + max.y) / 2, z: (min.z + max.z) / 2 };
}

function spyOnTests(kind, names) {
  spied.add(kind);
  for (const name of names) {
    const original = kind[name];
    // These are called too often for a wrapper that gathers its arguments.
    kind[name] = function (other) {
      notice(middleOf(this), middleOf(other));
      return original.call(this, other);
    };
  }
}

/** Modules keep three.js to themselves, so its classes are found through their instances. */
function watchTests() {
  const { position } = stage.scene;
  if (!position?.isVector3 || spied.has(Object.getPrototypeOf(position))) return;
  let geometry = scenery.things.find((thing) => thing.drawn.length)?.drawn[0].geometry;
  if (!geometry?.computeBoundingBox) return;
  // A subclass may keep its bounds in its own way.
  while (Object.getPrototypeOf(geometry).computeBoundingBox)
    geometry = Object.getPrototypeOf(geometry);
  const empty = { attributes: {}, morphAttributes: {}, boundingBox: null };
  geometry.computeBoundingBox.call(empty);
  spyOnTests(Object.getPrototypeOf(position), ["distanceToSquared"]);
  const ofBoxes = ["containsPoint", "distanceToPoint", "intersectsBox", "intersectsSphere"];
  spyOnTests(Object.getPrototypeOf(empty.boundingBox), ofBoxes);
}

/** By position: the things that are there, each with the node whose origin it is, if one's. */
function whereabouts() {
  const found = new Map();
  const things = scenery.things.filter(
    (thing) => thing.present && thing !== feeling.carried && !isBuilding(thing),
  );
  const put = (point, thing, node) => {
    if (!found.has(keyOf(point))) found.set(keyOf(point), { thing, node });
  };
  for (const thing of things) put(centreOf(thing.box), thing, null);
  for (const thing of things) {
    const nodes = lineage(thing.node).slice(0, -1);
    if (!nodes.some((node) => node.isLOD))
      nodes.forEach((node) => put(originOf(node), thing, node));
  }
  return found;
}

/** Give things the `feels` that tested them, and `isSocket` if what is carried did. */
export function readFeels() {
  watchTests();
  if (!pending.size) return;
  const found = whereabouts();
  for (const { where, feel } of pending.values()) {
    const { thing, node } = found.get(where) ?? {};
    if (!thing) continue;
    if (feel)
      Object.assign(thing, {
        feltAt: node,
        feels: (thing.feels ?? new Map()).set(nameOfFeel(feel), feel),
      });
    else thing.isSocket = true;
  }
  pending.clear();
}
