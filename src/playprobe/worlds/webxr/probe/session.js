// The controllers' buttons, and what befalls an XR session: menus, dead batteries, leaving.

import { casting } from "./casts.js";
import { clock } from "./clock.js";
import { isPresenting, knock, knockAgain } from "./entry.js";
import { FACE_BUTTONS, headset, limbs, recentre, setButton } from "./headset.js";
import { tracksHands } from "./pointers.js";

const HANDS = ["right", "left"];
const BUTTONS = { trigger: "trigger", grip: "squeeze", stick: "thumbstick" };
const PUSHES = { stick_up: [0, -1], stick_down: [0, 1], stick_left: [-1, 0], stick_right: [1, 0] };
const FRAMES_TO_SINK_IN = 6;
const MOST_FRAMES_TO_ENTER = 120;

const pushed = new Set();

export const isInSession = () => Boolean(headset.device.activeSession);
export const handOf = (control) => HANDS.find((hand) => control.startsWith(`${hand}:`));

/** Only a trigger and a grip send events, so the others matter once the app has read them. */
export function buttonsOfHands() {
  return HANDS.flatMap((hand) => {
    if (headset.bare) return `${hand}:trigger`;
    const { polled } = headset;
    const faces = Object.keys(FACE_BUTTONS).filter((b) => FACE_BUTTONS[b] === hand);
    const names = [
      ...["trigger", "grip"],
      ...faces.filter((button) => polled.has(button)).map((button) => button[0]),
      ...(polled.has("thumbstick") ? ["stick"] : []),
      ...(polled.has("axes") ? Object.keys(PUSHES) : []),
    ];
    return names.map((name) => `${hand}:${name}`);
  });
}

function pushStick(hand) {
  const pushes = Object.keys(PUSHES).filter((name) => pushed.has(`${hand}:${name}`));
  const [x, y] = [0, 1].map((axis) => pushes.reduce((sum, name) => sum + PUSHES[name][axis], 0));
  const length = Math.hypot(x, y) || 1;
  headset.device.controllers[hand].updateAxes("thumbstick", x / length, y / length);
}

export function setControl(control, isDown) {
  const [hand, name] = control.split(":");
  if (name in PUSHES) {
    pushed[isDown ? "add" : "delete"](control);
    return pushStick(hand);
  }
  const face = FACE_BUTTONS[`${name}-button`] === hand && `${name}-button`;
  const button = headset.bare ? name === "trigger" && "pinch" : (BUTTONS[name] ?? face);
  if (!button) return;
  setButton(limbs[hand], button, Number(isDown));
  if (!headset.bare) headset.device.controllers[hand].updateButtonTouch(button, isDown);
  if (isDown && ["trigger", "grip"].includes(name))
    Object.assign(casting, { button, pressedAt: clock.frame - 1 });
}

export function possibleEvents() {
  if (!isInSession()) return ["xr:enter"];
  const swap = headset.bare ? ["xr:controllers"] : tracksHands() ? ["xr:hands"] : [];
  return ["xr:menu", "xr:left_off", "xr:right_off", "xr:recentre", ...swap, "xr:exit"];
}

/** The hands whose buttons an event takes away. */
export function handsLostTo(event) {
  if (event === "xr:recentre" || !possibleEvents().includes(event)) return [];
  return HANDS.filter((hand) => !event.endsWith("_off") || event === `xr:${hand}_off`);
}

/** A page outside XR is played as a flat one. Call it before each frame. */
export function followSession() {
  headset.hasBeenWorn ||= isInSession();
  if (!headset.hasBeenWorn || headset.isFlat !== isInSession()) return;
  headset.isFlat = !isInSession();
  const eye = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...limbs.head.position, 1];
  Object.assign(headset, headset.isFlat ? { eye, gaze: [0, 0, -1] } : { eye: null, gaze: null });
}

function* enter(selectors) {
  knockAgain();
  for (let frame = 0; frame < MOST_FRAMES_TO_ENTER; frame++) {
    if (isInSession() && isPresenting()) return;
    knock(selectors);
    yield;
  }
}

/** End an event that lasts while it is held. */
export function endEvent(event) {
  const { device } = headset;
  const hand = /^xr:(left|right)_off$/.exec(event)?.[1];
  if (hand) device.controllers[hand].connected = device.hands[hand].connected = true;
  if (event === "xr:menu") device.updateVisibilityState("visible");
}

/** Yields for each frame that must pass. */
export function* startEvent(event, selectors) {
  const { device } = headset;
  if (!possibleEvents().includes(event)) return;
  const hand = /^xr:(left|right)_off$/.exec(event)?.[1];
  if (hand) device.controllers[hand].connected = device.hands[hand].connected = false;
  if (event === "xr:menu") device.updateVisibilityState("visible-blurred");
  if (event === "xr:recentre") recentre();
  if (event === "xr:exit") device.activeSession.end();
  if (event === "xr:enter") yield* enter(selectors);
  if (event === "xr:hands" || event === "xr:controllers") {
    headset.bare = event === "xr:hands";
    device.primaryInputMode = headset.bare ? "hand" : "controller";
  }
  for (let frame = 0; frame < FRAMES_TO_SINK_IN; frame++) yield;
}
