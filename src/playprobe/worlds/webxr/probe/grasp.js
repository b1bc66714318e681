// Holding a thing: taking it, moving it about, and letting go.

import { wasPressed } from "./aframe.js";
import { casting, castsBy } from "./casts.js";
import { feeling } from "./feels.js";
import {
  ARM_METRES,
  aim,
  aimedPoint,
  buttonDown,
  buttonUp,
  dropAim,
  isClear,
  isReady,
  isSafe,
  park,
  pointAt,
  reached,
  takeAim,
} from "./hands.js";
import { forwardOf, headset, limbs, pose, restOf, whereIs } from "./headset.js";
import { measure, scenery } from "./things.js";
import { FRAMES_IN_A_STEP, bareHands, gestureOf, reachIn, runFrames, witnessed } from "./uses.js";
import {
  add,
  centreOf,
  distance,
  equal,
  norm,
  scale,
  subtract,
  touch,
  transformDirection,
} from "./vectors.js";

const METRES_IN_A_FRAME = 0.25 / FRAMES_IN_A_STEP;
const LEANING_ARM = ARM_METRES + 0.5;
const BUDGED = 0.03;
const CARRIED = 1;
const KEPT_UP = 0.2;

/** `grip` is the point that was taken hold of, and `shift` how far it has yet to go. */
export const grasp = { id: null, thing: null };

const atMost = (vector, length) => scale(vector, Math.min(1, length / (norm(vector) || length)));

const holds = (pointer) => pointer.holds;
const clasps = (pointer) => pointer.holds && ["squeeze", "pinch"].includes(pointer.button);

/** Take hold of what is aimed at, with the pointer best fit for that. Says whether it reached it. */
export async function grab(label) {
  const { target, id } = aim;
  const isFit = [clasps, holds].find((each) => target.pointers.some(each));
  const wasStill = equal(target.box, aim.box);
  if (isFit && !isFit(aim.pointer)) {
    if (!takeAim(target, label, isFit).pointer) return false;
    await bareHands(Boolean(aim.pointer.bare));
    await runFrames(FRAMES_IN_A_STEP);
    if (!isReady() || !isSafe()) return false;
  }
  const { pointer } = aim;
  if (pointer.touches) await reachIn();
  const grip = aimedPoint();
  headset.held = target.node;
  // From here on the hand stays as it is, or it would chase what hangs from it.
  dropAim();
  buttonDown(pointer);
  await runFrames(FRAMES_IN_A_STEP);
  // An app that casts only when the button comes up has not said anything yet.
  const isQuiet = pointer.casts && !castsBy(pointer.part).some((c) => c.frame > casting.pressedAt);
  measure(target);
  const start = { centre: centreOf(target.box), grip, wasStill };
  Object.assign(grasp, { id, thing: target, pointer, grip, start, goal: null, walked: 0 });
  if (!(isQuiet || reached(target, pointer) || wasPressed(target.el))) {
    await release();
    return false;
  }
  casting.isMuted = true;
  feeling.carried = target;
  return true;
}

function moveGrip(shift) {
  const { part } = grasp.pointer;
  grasp.grip = add(grasp.grip, shift);
  if (part === limbs.head) return pointAt(part, grasp.grip);
  const position = add(part.position, transformDirection(headset.unrig, shift));
  pose(part, part.turn, add(restOf(part), atMost(subtract(position, restOf(part)), LEANING_ARM)));
}

/** Keep it with the player, who has just made a stride. */
export function carryAlong(stride) {
  grasp.walked += norm(stride);
  grasp.goal = null;
  moveGrip(stride);
}

/** The way is worked out once for each goal, so that a thing on a rail does not lead the hand on. */
export async function bring(goal) {
  const point = [...goal, ...goal];
  if (scenery.things.some((thing) => thing.avoided && touch(thing.box, point, BUDGED))) return;
  if (String(goal) !== grasp.goal)
    Object.assign(grasp, { goal: String(goal), shift: subtract(goal, centreOf(grasp.thing.box)) });
  for (let frame = 0; frame < FRAMES_IN_A_STEP; frame++) {
    const shift = atMost(grasp.shift, METRES_IN_A_FRAME);
    grasp.shift = subtract(grasp.shift, shift);
    moveGrip(shift);
    await runFrames(1);
  }
}

/** A thing that was moving anyway shows a gesture only by keeping up with the hand. */
function noteGesture({ pointer, thing, start, grip, walked }) {
  const moved = subtract(centreOf(thing.box), start.centre);
  const keptUp = distance(moved, subtract(grip, start.grip)) < KEPT_UP * norm(moved);
  if (norm(moved) < BUDGED || !(start.wasStill || keptUp)) return;
  witnessed.add(gestureOf(pointer));
  witnessed.add(walked > CARRIED && norm(moved) > CARRIED ? "carry" : "drag");
}

export async function release() {
  const { pointer } = grasp;
  noteGesture(grasp);
  // Letting go is also the end of a press, on whatever the ray is on by then.
  if (!isClear(whereIs(pointer.part), forwardOf(pointer.part))) {
    park(pointer.part);
    await runFrames(FRAMES_IN_A_STEP);
  }
  buttonUp(pointer);
  await runFrames(FRAMES_IN_A_STEP);
  Object.assign(casting, { button: null, isMuted: false });
  Object.assign(grasp, { id: null, thing: null });
  headset.held = null;
}

/** After each reading of the scene. What is held is in nobody's way. */
export function noticeGrasp() {
  feeling.carried = grasp.thing;
  for (const thing of grasp.thing ? scenery.things : []) {
    if (thing === grasp.thing || thing.parent === grasp.thing) thing.tangible = false;
  }
}
