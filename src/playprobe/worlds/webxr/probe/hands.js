// Aiming and pressing, checked against what the app's own raycasts hit.

import { pressedEntities } from "./aframe.js";
import { STRAIGHT_AHEAD, casting } from "./casts.js";
import { clock, fire, isPending } from "./clock.js";
import { headset, limbs, pose, restOf, setButton } from "./headset.js";
import { offers } from "./offers.js";
import { hitThing } from "./solids.js";
import { stage } from "./stage.js";
import { measure, scenery, thingAt, thingDrawnAs } from "./things.js";
import {
  add,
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
  turnBetween,
  unit,
} from "./vectors.js";

const MARKS_ON_A_PIECE = 48;
const MOST_PIECES = 12;
const ARM_METRES = 1.5;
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

/** What is being aimed at. `mark` is a point of the target, in the frame of `anchor`. */
export const aim = { target: null, pointer: null, anchor: null, mark: null, since: 0, misses: 0 };

const restingPlace = (part) => transform(headset.rig, restOf(part));
const avoidedThings = () => scenery.things.filter((thing) => thing.avoided);
const partsOf = (target) =>
  scenery.things.filter((thing) => thing.present && thing.owner === target);

/** Turn a limb to where it points at nothing that could be set off. Says whether that is safe. */
export function park(part) {
  const origin = restingPlace(part);
  const risky = scenery.things.filter((thing) => thing.avoided || thing.owner?.offer);
  const crossed = (way) =>
    risky.filter(({ box }) => pierces(box, origin, transformDirection(headset.rig, way), FAR_AWAY));
  const harmless = (way) => !crossed(way).some((thing) => thing.avoided);
  const way = NOWHERE.find((each) => !crossed(each).length) ?? NOWHERE.find(harmless);
  pointAlong(part, unit(way ?? NOWHERE[0]));
  return way !== undefined;
}

function pointAlong(part, direction) {
  const held = turnBetween((part.ray ?? STRAIGHT_AHEAD).direction, STRAIGHT_AHEAD.direction);
  pose(part, compose(facing(direction), held));
}

function pointAt(part, point) {
  const goal = transform(headset.unrig, point);
  const ray = part.ray ?? STRAIGHT_AHEAD;
  const held = turnBetween(ray.direction, STRAIGHT_AHEAD.direction);
  let turn = [0, 0, 0, 1];
  // The ray starts beside the limb, and where depends on the turn.
  for (let round = 0; round < 4; round++) {
    turn = compose(facing(subtract(goal, add(restOf(part), rotate(turn, ray.origin)))), held);
  }
  pose(part, turn);
}

export function lookAt(point) {
  pose(limbs.head, facing(subtract(transform(headset.unrig, point), restOf(limbs.head))));
}

/** Where a pointer's ray towards a point lands on the target, if nothing forbids or bars it. */
function landing(target, pointer, point) {
  const origin = restingPlace(pointer.part);
  const ray = unit(subtract(point, origin));
  const reach = pointer.touches
    ? ARM_METRES
    : Math.max(...(pointer.casts?.map((cast) => cast.far) ?? [FAR_AWAY]));
  const far = Math.min(reach, FAR_AWAY);
  const t = partsOf(target).reduce((least, part) => hitThing(part, origin, ray, least), far);
  const bars = (thing) =>
    thing.present &&
    thing.owner !== target &&
    (thing.pointers.includes(pointer) ||
      (thing.opaque && longestSide(thing.box) > LEAST_OBSTACLE)) &&
    hitThing(thing, origin, ray, t - 1e-4) < t - 1e-4;
  if (t === far || scenery.things.some(bars)) return null;
  // Some apps act on all that a ray passes through, so nothing to avoid may lie behind either.
  const isForbidden = (thing) => hitThing(thing, origin, ray, FAR_AWAY) < FAR_AWAY;
  return avoidedThings().some(isForbidden) ? null : add(origin, scale(ray, t));
}

function* shots(target, label, misses) {
  const parts = partsOf(target);
  const first = misses % offers.pointers.length;
  for (const pointer of [...offers.pointers.slice(first), ...offers.pointers.slice(0, first)]) {
    const pieces = parts
      .filter((part) => part.pointers.includes(pointer))
      .flatMap((part) => part.pieces);
    for (const piece of pieces.slice(0, MOST_PIECES)) {
      for (const mark of label ? [label.point] : piece.marks(MARKS_ON_A_PIECE)) {
        const point = landing(target, pointer, mark);
        // The centre of a body is a steadier mark than its skin, should it move or spin.
        if (point) yield { pointer, anchor: piece.object, point: pointer.touches ? point : mark };
      }
    }
  }
}

export const aimedPoint = () => aim.mark && transform(aim.anchor.matrixWorld.elements, aim.mark);
export const dropAim = () =>
  Object.assign(aim, { id: null, target: null, pointer: null, mark: null, misses: 0 });

/** Choose a pointer and a mark. Each time that the app's ray has missed, take the next. */
export function takeAim(target, label) {
  const id = (label ?? target).id;
  if (id !== aim.id) dropAim();
  const misses = target === aim.target ? aim.misses : 0;
  let [chosen, count] = [null, 0];
  for (const shot of shots(target, label, misses)) {
    chosen = shot;
    if (count++ >= misses * misses) break;
  }
  if (!chosen) return dropAim();
  const { pointer, anchor, point } = chosen;
  const mark = transform(invert(anchor.matrixWorld.elements), point);
  const since = target === aim.target && misses === aim.tried ? aim.since : clock.frame;
  return Object.assign(aim, { id, target, pointer, anchor, mark, misses, tried: misses, since });
}

function sendMouse(...types) {
  const canvas = stage.renderer.domElement;
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const at = { clientX: left + width / 2, clientY: top + height / 2, bubbles: true, view: window };
  for (const type of types) {
    const details = {
      ...at,
      pointerType: "mouse",
      isPrimary: true,
      pointerId: 1,
      buttons: Number(type.endsWith("down")),
    };
    canvas.dispatchEvent(new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, details));
  }
}

/** Pose the limbs for the next frame. The head looks at `focus` unless its gaze sets things off. */
export function holdAim(focus) {
  const { pointer } = aim;
  const gazes = offers.pointers.some(
    ({ part, button }) => part === limbs.head && button !== "mouse",
  );
  for (const part of Object.values(limbs)) {
    if (part === pointer?.part) continue;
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
  if (pointer.button === "mouse" && pointer.part.movedAt < clock.frame)
    sendMouse("pointermove", "mousemove");
  pointAt(pointer.part, point);
  if (pointer.touches) pose(pointer.part, pointer.part.turn, transform(headset.unrig, point));
}

function firstHit(cast) {
  const hits = cast.hits.map(({ object, distance: t }) => [t, thingDrawnAs(object)]);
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
  const same = offers.pointers.find((p) => p.part === pointer.part && p.cursor === pointer.cursor);
  if (!same || !landing(target, same, aimedPoint())) return false;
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

export function buttonDown({ part, button, cursor }) {
  Object.assign(casting, { button, pressedAt: clock.frame - 1 });
  // A step is too short for a fuse to burn down, so its timer is run early.
  if (button === "fuse") fire(cursor.fuseTimeout);
  else if (button === "mouse") sendMouse("pointermove", "mousemove", "pointerdown", "mousedown");
  else setButton(part === limbs.head ? limbs.right : part, button, 1);
}

export function buttonUp({ part, button }) {
  if (button === "mouse") sendMouse("pointerup", "mouseup", "click");
  else if (button !== "fuse") setButton(part === limbs.head ? limbs.right : part, button, 0);
}

/** What A-Frame has sent a click to since the last call, asked for or not. */
export function clicked() {
  const owners = [...pressedEntities].map(ownerOfEntity);
  pressedEntities.clear();
  return owners.filter((owner) => owner?.offer);
}

/** Whether the press just made reached the target, in an app that does its own picking. */
export function reached(target, { part, cursor, touches }) {
  if (cursor || (touches && target.el)) return false;
  const casts = (casting.pressed.get(part) ?? []).filter((cast) => cast.frame > casting.pressedAt);
  return touches || casts.some((cast) => firstHit(cast) === target);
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
