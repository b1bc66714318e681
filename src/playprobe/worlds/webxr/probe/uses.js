// The motions that make up one use of a thing, and those that sound an app out.

import { aframeScene, trackedHands, wasPressed } from "./aframe.js";
import { casting } from "./casts.js";
import { clock, tick } from "./clock.js";
import { likelyKeys, mouseRay } from "./desk.js";
import { effects } from "./effects.js";
import {
  aim,
  buttonDown,
  buttonUp,
  dropAim,
  followTarget,
  holdAim,
  isClear,
  park,
  reached,
} from "./hands.js";
import { headset, limbs, whereIs } from "./headset.js";
import { sendKey } from "./keyboard.js";
import { settle } from "./loads.js";
import { finishOf, stateOf } from "./looks.js";
import { hasCast } from "./offers.js";
import { KEYS_TO_USE, heededButtons, showsHands, tracksHands } from "./pointers.js";

export const FRAMES_IN_A_STEP = 6;
export const FRAMES_HELD = 3;
const FRAMES_TO_DWELL = 180;
// How far the hand is in each frame: from standing off, through the surface, to the middle and on.
const WAY_IN = [0.5, 1, 1.3, 1.6, 2, 2];
const WAY_OUT = [2.5, 3, 2, 1, 0.5, 0];

/** The gestures that the app was found to use. */
export const witnessed = new Set();

export async function runFrames(count) {
  for (let frame = 0; frame < count; frame++) {
    followTarget();
    await tick();
  }
}

async function slideHand(depths) {
  for (aim.depth of depths) await runFrames(1);
}

export const reachIn = () => slideHand(WAY_IN);

export async function work(pointer, whileHeld = () => {}) {
  buttonDown(pointer);
  await runFrames(pointer.button === "dwell" ? FRAMES_TO_DWELL : FRAMES_HELD);
  whileHeld();
  buttonUp(pointer);
  if (pointer.key) sendKey(pointer.key, true);
  await runFrames(FRAMES_IN_A_STEP - FRAMES_HELD);
  if (pointer.key) sendKey(pointer.key, false);
  casting.button = null;
}

export function gestureOf({ part, button, touches, bare }) {
  if (button === "fuse" || button === "dwell") return "gaze and dwell";
  if (button === "mouse") return "mouse";
  if (headset.isFlat) return "keyboard";
  if (bare) return button ? "pinch" : "poke";
  if (button === "squeeze") return "squeeze";
  if (part === limbs.head) return "gaze select";
  return touches ? "touch" : "ray select";
}

/** Use what is aimed at. Says whether that reached it. */
export async function press(focus) {
  const { target, pointer } = aim;
  // What is picked up and put down again looks untouched by the end of the step.
  const look = () => `${target.node.parent?.id} ${target.el?.states} ${finishOf(target)}`;
  const state = () => look() + target.node.visible + JSON.stringify(stateOf(target));
  const [lookBefore, stateBefore] = [look(), state()];
  let answered = false;
  if (pointer.touches) await reachIn();
  await work(pointer, () => {
    answered = look() !== lookBefore;
    if (answered) effects.add(`${target.id} answered while held`);
    if (pointer.button !== "fuse" && pointer.button !== "dwell") return;
    // A gaze counts again only once it has been away.
    dropAim();
    holdAim(focus);
  });
  if (pointer.touches) await slideHand(WAY_OUT);
  const hit = reached(target, pointer);
  // Where nothing but a guess made the gesture, the thing has to bear it out.
  const isGuess = pointer.touches && !pointer.finds;
  if ((hit || wasPressed(target.el)) && (!isGuess || answered || state() !== stateBefore))
    witnessed.add(gestureOf(pointer));
  return hit;
}

async function pressAtNothing(pointer) {
  const parts = headset.isFlat ? [limbs.head] : Object.values(limbs);
  const isParked = parts.map(park).every(Boolean);
  await runFrames(FRAMES_HELD);
  if (headset.isFlat ? isClear(whereIs(limbs.head), mouseRay()) : isParked) await work(pointer);
}

/** Swap controllers for tracked hands, or back. */
export async function bareHands(bare) {
  if (headset.bare === bare) return;
  headset.bare = bare;
  headset.device.primaryInputMode = bare ? "hand" : "controller";
  await runFrames(FRAMES_IN_A_STEP);
}

const withEachHand = (button, bare = false) =>
  [limbs.right, limbs.left].map((part) => ({ part, button, bare }));

async function soundOutHands() {
  await bareHands(true);
  // A-Frame's hands take their model only if it arrives while they are tracked.
  await settle();
  for (const pointer of withEachHand("pinch", true)) await pressAtNothing(pointer);
  await bareHands(false);
}

async function soundOutHeadset() {
  const heeded = heededButtons();
  // An app that seems to heed nothing may still poll the gamepads.
  const buttons = heeded.length ? heeded : ["trigger"];
  for (const button of buttons.slice(Number(hasCast()))) {
    for (const pointer of withEachHand(button)) await pressAtNothing(pointer);
  }
  if (showsHands() || (tracksHands() && !heeded.length && !hasCast())) await soundOutHands();
}

/** An app that tests only on a press shows what it tests only when pressed: at nothing. */
export async function soundOut() {
  if (aframeScene()) return trackedHands().length ? soundOutHands() : undefined;
  const began = clock.frame;
  if (headset.isFlat) {
    const keys = KEYS_TO_USE.filter((code) => likelyKeys().includes(code));
    for (const button of ["mouse", ...keys]) await pressAtNothing({ part: limbs.head, button });
  } else {
    await soundOutHeadset();
  }
  // The second time shows whether it keeps its list.
  const first = [...casting.pressed.values()].flat().find((cast) => cast.frame > began);
  if (first && !first.bare && !headset.isFlat) await work(first);
}
