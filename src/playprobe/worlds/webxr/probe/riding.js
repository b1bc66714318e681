// The app's own controls: its thumbstick, its teleport, and keys that walk or do something else.

import { aframeControls, aframeScene } from "./aframe.js";
import { casting } from "./casts.js";
import { anglesOf, desk, likelyKeys, noticeHandlers, sendMouse, shortestTurn } from "./desk.js";
import { dropAim, isClear, lookAt, pointAt } from "./hands.js";
import { FACE_BUTTONS, feet, headset, limbs, pose, setButton, whereIs } from "./headset.js";
import { sendKey } from "./keyboard.js";
import { offers } from "./offers.js";
import { hasScene } from "./stage.js";
import { scenery } from "./things.js";
import { FRAMES_IN_A_STEP, bareHands, runFrames, witnessed, work } from "./uses.js";
import { add, dot, facing, longestSide, norm, subtract, transformDirection } from "./vectors.js";

// Forward, back, left and right.
const WALKING_KEYS = [
  ["KeyW", "KeyS", "KeyA", "KeyD"],
  ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"],
];
const MOST_FRAMES_FOR_A_STRIDE = 30;
const MOST_FRAMES_TO_COAST = 90;
const FRAMES_TO_LAND = 30;
const ARRIVED = 0.04;
const BUDGED = 0.005;
const TURNED = 0.02;
const CREPT = 0.001;
const LEAPT = 0.1;
const KEY_ANGLE = Math.sin(Math.PI / 8);
const TRIAL_PIXELS = 40;
const UNDERFOOT = 0.3;
const LEAST_FLOOR = 1.5;

/** What has been found to work. */
const riding = { keys: null, stick: limbs.left, stickWorks: false, teleport: null };
const keysDown = new Set();

const level = ([x, , z]) => [x, 0, z];
const wayFrom = (start) => norm(level(subtract(feet(), start)));
const setStick = ({ name }, x, y) =>
  headset.device.controllers[name].updateAxes("thumbstick", x, y);

function holdKeys(codes) {
  for (const code of keysDown)
    if (!codes.includes(code) && keysDown.delete(code)) sendKey(code, false);
  for (const code of codes) if (!keysDown.has(code) && keysDown.add(code)) sendKey(code, true);
}

/** Make a stride by whatever means `push(right, ahead)` works. Says whether the player moved. */
async function stride(step, forward, push) {
  const goal = add(feet(), step);
  let framesOfProgress = 0;
  for (let frame = 0; frame < MOST_FRAMES_FOR_A_STRIDE; frame++) {
    const left = level(subtract(goal, feet()));
    if (norm(left) < ARRIVED || dot(left, step) <= 0) break;
    const angle = anglesOf(left)[0] - anglesOf(forward())[0];
    push(-Math.sin(angle), Math.cos(angle));
    await runFrames(1);
    if (norm(level(subtract(goal, feet()))) < norm(left) - CREPT) framesOfProgress++;
  }
  push(0, 0);
  // A snap turn also shifts the player, but all at once.
  return framesOfProgress > 1;
}

function pushKeys(right, ahead) {
  const pushes = [ahead, -ahead, -right, right];
  holdKeys(riding.keys.filter((_, i) => pushes[i] > KEY_ANGLE));
}

export async function walkByKeys(step) {
  if (riding.keys && (await stride(step, () => headset.gaze, pushKeys))) witnessed.add("keyboard");
}

export async function steer(step) {
  await bareHands(false);
  // Apps take "ahead" from the rig, the head or a hand, so all agree. The gaze rests on no thing.
  for (const part of Object.values(limbs))
    pose(part, facing([0, part === limbs.head ? -3 : 0, -1]));
  const forward = () => transformDirection(headset.rig, [0, 0, -1]);
  const moved = await stride(step, forward, (right, ahead) =>
    setStick(riding.stick, right, -ahead),
  );
  if (moved) witnessed.add("thumbstick");
  riding.stickWorks ||= moved;
  if (!riding.stickWorks) riding.stick = riding.stick === limbs.left ? limbs.right : limbs.left;
}

function floors() {
  const [, y] = feet();
  const isFloor = ({ box }) => Math.abs(box[4] - y) < UNDERFOOT && longestSide(box) > LEAST_FLOOR;
  return scenery.things.filter((thing) => thing.present && isFloor(thing));
}

/** The buttons whose rays test a floor, those that test nothing known, and the thumbsticks. */
function waysToTeleport() {
  const hands = [limbs.right, limbs.left];
  const sticks = hands.map((part) => ({ part, button: "stick" }));
  if (aframeScene()) {
    const triggers = hands.map((part) => ({ part, button: "trigger" }));
    return aframeControls().teleports ? [...sticks, ...triggers] : [];
  }
  const mayTeleport = (pointer) =>
    pointer.touches ? !pointer.finds && !pointer.bare : floors().some(pointer.reaches);
  return [...offers.pointers.filter(mayTeleport), ...(headset.polled.has("axes") ? sticks : [])];
}

async function tryTeleport({ part, button, bare }, goal) {
  await bareHands(Boolean(bare));
  if (!isClear(whereIs(part), subtract(goal, whereIs(part)))) return false;
  pointAt(part, goal);
  await runFrames(FRAMES_IN_A_STEP);
  const start = feet();
  if (button === "stick") {
    setStick(part, 0, -1);
    await runFrames(FRAMES_IN_A_STEP);
    const glided = wayFrom(start) > BUDGED;
    setStick(part, 0, 0);
    if (glided) return false;
  } else {
    await work({ part, button, bare });
  }
  // Many fade the view out first.
  for (let frame = 0; frame < FRAMES_TO_LAND && wayFrom(start) < LEAPT; frame++) await runFrames(1);
  return wayFrom(start) >= LEAPT;
}

export async function teleport(goal) {
  dropAim();
  for (const way of riding.teleport ? [riding.teleport] : waysToTeleport()) {
    // The arc that a thumbstick brings up is no way to use things.
    casting.isMuted = true;
    const leapt = await tryTeleport(way, goal);
    casting.isMuted = false;
    if (!leapt) continue;
    riding.teleport = way;
    return witnessed.add("teleport");
  }
}

export async function pressKey(key) {
  if (!headset.isFlat) await bareHands(false);
  const set = (isDown) =>
    headset.isFlat
      ? sendKey(key, isDown)
      : setButton(limbs[FACE_BUTTONS[key]], key, Number(isDown));
  set(true);
  await runFrames(FRAMES_IN_A_STEP);
  set(false);
}

async function measureMouse() {
  const before = anglesOf(headset.gaze);
  sendMouse("move", [TRIAL_PIXELS, TRIAL_PIXELS]);
  await runFrames(FRAMES_IN_A_STEP);
  desk.sensitivity = anglesOf(headset.gaze).map(
    (angle, i) => shortestTurn(angle - before[i]) / TRIAL_PIXELS || desk.sensitivity[i],
  );
}

/** A camera may coast on after its keys are up. */
async function comeToRest() {
  for (let frame = 0; frame < MOST_FRAMES_TO_COAST; frame++) {
    const start = feet();
    await runFrames(1);
    if (wayFrom(start) < CREPT) return;
  }
}

/** Goes forward and back again. */
async function doKeysWalk([forward, back]) {
  const [start, { gaze }] = [feet(), headset];
  holdKeys([forward]);
  await runFrames(FRAMES_IN_A_STEP);
  const orbits = dot(gaze, headset.gaze) < Math.cos(TURNED);
  const walks = !orbits && dot(level(subtract(feet(), start)), gaze) > BUDGED;
  holdKeys([back]);
  await runFrames(FRAMES_IN_A_STEP);
  holdKeys([]);
  await comeToRest();
  return walks;
}

/** Find out how a page without XR is looked about in and walked. */
export async function soundOutDesk(focus) {
  noticeHandlers();
  if (desk.lock) await measureMouse();
  lookAt(focus);
  await runFrames(FRAMES_IN_A_STEP);
  for (const keys of likelyKeys().length ? WALKING_KEYS : []) {
    if (!riding.keys && (await doKeysWalk(keys))) riding.keys = keys;
  }
}

export function controls() {
  if (!hasScene()) return { walks: false, steers: false, teleports: false, keys: [] };
  if (headset.isFlat) {
    const keys = likelyKeys().filter((code) => !riding.keys || !WALKING_KEYS.flat().includes(code));
    return { walks: riding.keys !== null, steers: false, teleports: false, keys };
  }
  const polled = Object.keys(FACE_BUTTONS).filter((button) => headset.polled.has(button));
  const found = aframeScene()
    ? aframeControls()
    : { steers: headset.polled.has("axes"), keys: polled };
  return { ...found, walks: true, teleports: waysToTeleport().length > 0 };
}
