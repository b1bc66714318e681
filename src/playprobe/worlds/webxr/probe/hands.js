// Aiming and pressing, checked against what the app's own raycasts hit.

import { listensFor, pressedEntities } from "./aframe.js";
import { STRAIGHT_AHEAD, casting } from "./casts.js";
import { clock, fire, isPending } from "./clock.js";
import { canPointAt, desk, moveMouseTo, pointsAt, sendMouse } from "./desk.js";
import { headset, limbs, pose, restOf, setButton, tipOf } from "./headset.js";
import { sendKey } from "./keyboard.js";
import { offers } from "./offers.js";
import { nameOfPointer } from "./pointers.js";
import { hitThing, shutsIn } from "./solids.js";
import { measure, scenery, thingAt, thingDrawnAs } from "./things.js";
import {
  add,
  centreOf,
  compose,
  distance,
  facing,
  invert,
  longestSide,
  pierces,
  rotate,
  scale,
  subtract,
  transform,
  transformDirection,
  translation,
  turnBetween,
  unit,
} from "./vectors.js";

const MARKS_ON_A_PIECE = 48;
const MOST_PIECES = 12;
export const ARM_METRES = 1.5;
const BESIDE_THE_HEAD = 2.2;
const STAND_OFF = 0.35;
const DEEPEST_TOUCH = 0.5;
const FOLLOW_THROUGH = 0.04;
// A view that eases into its turns would overshoot if it were turned in every frame.
const FRAMES_TO_TURN = 3;
// The dot that an app puts where its ray lands must not count as in the way.
const LEAST_OBSTACLE = 0.08;
const FAR_AWAY = 1e4;
const NOWHERE = [
  [0, 1, 0],
  [1, 2, 0],
  [-1, 2, 0],
  [0, 2, 1],
  [0, 2, -1],
  [1, 0, 1],
  [-1, 0, 1],
  [0, -1, 0],
];

export const aim = {
  target: null,
  /** The target's, when the aim was taken. */
  box: null,
  pointer: null,
  /** A point of the target, in the frame of `anchor`. */
  mark: null,
  anchor: null,
  /** Of a touch: 0 stands off, 1 is on the surface, 2 in the middle and 3 just past it. */
  depth: 0,
  since: 0,
  misses: 0,
};

const restingPlace = (part) => transform(headset.rig, restOf(part));
const avoidedThings = () => scenery.things.filter((thing) => thing.avoided);
const partsOf = (target) =>
  scenery.things.filter((thing) => thing.present && thing.owner === target);

/** Whether a ray passes through nothing that is to be avoided. */
export const isClear = (origin, ray) =>
  !avoidedThings().some((thing) => hitThing(thing, origin, ray, FAR_AWAY) < FAR_AWAY);

/** Turn a limb to where it points at nothing that could be set off. Says whether that is safe. */
export function park(part) {
  const origin = restingPlace(part);
  const risky = scenery.things.filter((thing) => thing.avoided || thing.owner?.offer);
  const crossed = (way) =>
    risky.filter(({ box }) => pierces(box, origin, transformDirection(headset.rig, way), FAR_AWAY));
  const harmless = (way) => !crossed(way).some((thing) => thing.avoided);
  // A view that looks straight up no longer tells which way it faces.
  const ways = NOWHERE.filter(([x, , z]) => x || z || !headset.isFlat);
  const way = ways.find((each) => !crossed(each).length) ?? ways.find(harmless);
  if (!headset.isFlat) pointAlong(part, unit(way ?? ways[0]));
  else if (part === limbs.head) lookAt(add(origin, way ?? ways[0]));
  return way !== undefined;
}

function pointAlong(part, direction) {
  const held = turnBetween((part.ray ?? STRAIGHT_AHEAD).direction, STRAIGHT_AHEAD.direction);
  pose(part, compose(facing(direction), held));
}

/** The turn with which a limb at rest has its ray on a point. */
export function turnTowards(part, point) {
  const goal = transform(headset.unrig, point);
  const ray = part.ray ?? STRAIGHT_AHEAD;
  const held = turnBetween(ray.direction, STRAIGHT_AHEAD.direction);
  let turn = [0, 0, 0, 1];
  // The ray starts beside the limb, and where depends on the turn.
  for (let round = 0; round < 4; round++) {
    turn = compose(facing(subtract(goal, add(restOf(part), rotate(turn, ray.origin)))), held);
  }
  return turn;
}

export const pointAt = (part, point) =>
  headset.isFlat ? moveMouseTo(point) : pose(part, turnTowards(part, point));

export function lookAt(point) {
  if (headset.isFlat) return moveMouseTo(desk.lock && point);
  pose(limbs.head, facing(subtract(transform(headset.unrig, point), restOf(limbs.head))));
}

/** Where a pointer's ray towards a point lands on the target, if nothing forbids or bars it. */
function landing(target, pointer, point) {
  const origin = restingPlace(pointer.part);
  const ray = unit(subtract(point, origin));
  if (headset.isFlat && !pointer.touches && !canPointAt(point)) return null;
  const arm = pointer.part === limbs.head ? BESIDE_THE_HEAD : ARM_METRES;
  const reach = pointer.touches
    ? arm
    : Math.max(...(pointer.casts?.map((cast) => cast.far) ?? [FAR_AWAY]));
  const far = Math.min(reach, FAR_AWAY);
  const t = partsOf(target).reduce((least, part) => hitThing(part, origin, ray, least), far);
  const bars = (thing) =>
    thing.present &&
    thing.owner !== target &&
    (thing.pointers.includes(pointer) ||
      (thing.opaque && longestSide(thing.box) > LEAST_OBSTACLE)) &&
    (hitThing(thing, origin, ray, t - 1e-4) < t - 1e-4 || shutsIn(thing, origin, target));
  if (t === far || scenery.things.some(bars)) return null;
  // Some apps act on all that a ray passes through, so nothing to avoid may lie behind either.
  return isClear(origin, ray) ? add(origin, scale(ray, t)) : null;
}

function* shots(target, label, misses, pointers) {
  const parts = partsOf(target);
  const first = misses % pointers.length;
  for (const pointer of [...pointers.slice(first), ...pointers.slice(0, first)]) {
    const pieces = parts
      .filter((part) => part.pointers.includes(pointer))
      .flatMap((part) => part.pieces);
    for (const piece of pieces.slice(0, MOST_PIECES)) {
      for (const mark of label ? [label.point] : piece.marks(MARKS_ON_A_PIECE)) {
        const point = landing(target, pointer, mark);
        // The centre of a body is a steadier mark than its skin, should it move or spin.
        if (point) yield { pointer, anchor: piece.anchor, point: pointer.touches ? point : mark };
      }
    }
  }
}

export const aimedPoint = () => aim.mark && transform(aim.anchor.matrixWorld.elements, aim.mark);
export const dropAim = () =>
  Object.assign(aim, { id: null, target: null, pointer: null, mark: null, depth: 0, misses: 0 });

/** Choose a pointer and a mark. Each time that the app's ray has missed, take the next. */
export function takeAim(target, label, isFit = () => true) {
  const id = (label ?? target).id;
  if (id !== aim.id) dropAim();
  const misses = target === aim.target ? aim.misses : 0;
  let [chosen, count] = [null, 0];
  for (const shot of shots(target, label, misses, offers.pointers.filter(isFit))) {
    chosen = shot;
    if (count++ >= misses * misses) break;
  }
  if (!chosen) return dropAim();
  const { pointer, anchor, point } = chosen;
  const mark = transform(invert(anchor.matrixWorld.elements), point);
  const since = target === aim.target && misses === aim.tried ? aim.since : clock.frame;
  const { box } = target;
  return Object.assign(aim, {
    id,
    target,
    box,
    pointer,
    anchor,
    mark,
    misses,
    tried: misses,
    since,
  });
}

/** Pose the limbs for the next frame. The head looks at `focus` unless its gaze sets things off. */
export function holdAim(focus, busy = aim.pointer?.part) {
  const gazes = !headset.isFlat && offers.pointers.some(({ part }) => part === limbs.head);
  for (const part of headset.isFlat ? [limbs.head] : Object.values(limbs)) {
    if (part === busy) continue;
    if (part === limbs.head && !gazes) lookAt(aimedPoint() ?? focus);
    else park(part);
  }
  followTarget();
}

export function followTarget() {
  const { pointer } = aim;
  if (!pointer) return;
  const point = aimedPoint();
  if (!point.every(Number.isFinite)) return;
  const { part, touches } = pointer;
  if (headset.isFlat) return clock.frame % FRAMES_TO_TURN || moveMouseTo(point);
  if (!touches) return pointAt(part, point);
  const [way, turn] = [
    subtract(point, restingPlace(part)),
    facing(subtract(transform(headset.unrig, point), restOf(part))),
  ];
  const tip = transform(headset.unrig, touchPoint(point, unit(way)));
  pose(part, turn, subtract(tip, rotate(turn, tipOf(part))));
}

/** Apps test against a surface, a box or a middle, so a touch goes through all three. */
function touchPoint(surface, way) {
  const { feltAt, box } = aim.target;
  const centre = feltAt ? translation(feltAt.matrixWorld.elements) : centreOf(box);
  const middle =
    distance(centre, surface) < DEEPEST_TOUCH ? centre : add(surface, scale(way, FOLLOW_THROUGH));
  const stops = [
    subtract(surface, scale(way, STAND_OFF)),
    surface,
    middle,
    add(middle, scale(way, FOLLOW_THROUGH)),
  ];
  const [from, to] = [stops[Math.floor(aim.depth)], stops[Math.ceil(aim.depth)]];
  return add(from, scale(subtract(to, from), aim.depth % 1));
}

export function firstHit(cast) {
  const hits = cast.hits.map((hit) => [hit.distance, thingDrawnAs(hit.object, hit.instance)]);
  return hits
    .filter(([, thing]) => thing?.present && !thing.worn)
    .sort((a, b) => a[0] - b[0])[0]?.[1].owner;
}

const ownerOfEntity = (el) => el && thingAt(el.object3D)?.owner;

/** Whether a press would reach the target now, by the app's own ray where it casts one. */
export function isReady() {
  const { target, pointer } = aim;
  if (!target?.present || !target.offer || target.avoided) return false;
  // The pointers are worked out anew in each step.
  const isSame = (p) => nameOfPointer(p) === nameOfPointer(pointer) && p.cursor === pointer.cursor;
  const same = offers.pointers.find(isSame);
  if (!same || !landing(target, same, aimedPoint())) return false;
  if (headset.isFlat && !same.touches && !pointsAt(aimedPoint())) return false;
  aim.pointer = same;
  const { cursor, blind, button, casts, raycaster } = same;
  const tests = (cast) =>
    !cast.button && partsOf(target).some((part) => part.drawn.some((o) => cast.tested.has(o)));
  const hovers = casts?.filter(tests) ?? [];
  if (blind || (!cursor && !hovers.length)) return true;
  const isOn = cursor
    ? ownerOfEntity(cursor.intersectedEl) === target
    : hovers.some((c) => firstHit(c) === target);
  const hasLooked = cursor
    ? (clock.frame - aim.since) * 16 > raycaster.data.interval
    : hovers[0].frame > aim.since;
  if (!isOn && hasLooked) aim.misses++;
  return isOn && (button !== "fuse" || isPending(cursor.fuseTimeout));
}

function setDown({ part, button }, isDown) {
  if (!button || button === "fuse" || button === "dwell") return;
  if (button === "mouse") sendMouse(isDown ? "down" : "up");
  else if (headset.isFlat) sendKey(button, isDown);
  else setButton(part === limbs.head ? limbs.right : part, button, Number(isDown));
}

export function buttonDown(pointer) {
  const { button, cursor } = pointer;
  if (button === "mouse") sendMouse("move");
  Object.assign(casting, { button, pressedAt: clock.frame - 1 });
  // A step is too short for a fuse to burn down, so its timer is run early.
  if (button === "fuse") fire(cursor.fuseTimeout);
  setDown(pointer, true);
}

export const buttonUp = (pointer) => setDown(pointer, false);

/** What A-Frame has sent a click to since the last call, asked for or not. */
export function clicked() {
  const owners = [...pressedEntities].map(ownerOfEntity);
  pressedEntities.clear();
  return owners.filter((owner) => owner?.offer);
}

/** Whether the press just made reached the target, in an app that does its own picking. */
export function reached(target, { part, cursor, touches, finds }) {
  if (touches) return !target.el || (Boolean(finds) && !listensFor(target.el, "grab-start"));
  // What the mouse's last move found is what many pages act on.
  const hovers = headset.isFlat ? (casting.idle.get(part) ?? []) : [];
  const casts = [...hovers, ...(casting.pressed.get(part) ?? [])];
  return (
    !cursor && casts.some((cast) => cast.frame > casting.pressedAt && firstHit(cast) === target)
  );
}

/** Whether the line of fire is still as safe as it was when the aim was taken. */
export function isSafe() {
  const origin = restingPlace(aim.pointer.part);
  const ray = subtract(aimedPoint(), origin);
  const far = FAR_AWAY / distance(aimedPoint(), origin);
  return !avoidedThings().some(
    (thing) => (measure(thing), hitThing(thing, origin, ray, far) < far),
  );
}
