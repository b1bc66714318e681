// The emulated headset, mended where IWER differs from real ones, and the player who wears it.

import { clock, guarded } from "./clock.js";
import { effects } from "./effects.js";
import { spy, wrap } from "./hooks.js";
import {
  add,
  equal,
  facing,
  invert,
  multiply,
  poseMatrix,
  rotate,
  subtract,
  transform,
  transformDirection,
  translation,
  unit,
} from "./vectors.js";

const EYE_HEIGHT = 1.6;
const IDENTITY = poseMatrix([0, 0, 0], [0, 0, 0, 1]);

export const FACE_BUTTONS = {
  "a-button": "right",
  "b-button": "right",
  "x-button": "left",
  "y-button": "left",
};

export const headset = {
  device: null,
  /** Takes tracking space to the world; apps move it to move the player. */
  rig: IDENTITY,
  unrig: IDENTITY,
  refusal: "",
  listeners: [],
  /** The buttons that the app reads from the gamepads, and "axes". */
  polled: new Set(),
  /** Whether the hands are tracked, with the controllers put down. */
  bare: false,
  /** The node that has been taken hold of. */
  held: null,
  /** Whether the page has been in XR since it was loaded. */
  hasBeenWorn: false,
  /** Whether the presses that end now were cut off, and so select nothing. */
  isCancelling: false,
  /** Whether the page is played with no headset. Its camera then has the matrix `eye`. */
  isFlat: false,
  eye: null,
  gaze: null,
};

// The hands stay close under the head, so that they cannot reach through a wall that stops it.
const limb = (name, offset) => ({
  name,
  offset,
  position: offset,
  turn: facing([0, 0, -1]),
  movedAt: 0,
});
export const limbs = {
  head: limb("head", [0, EYE_HEIGHT, 0]),
  right: limb("right", [0.05, EYE_HEIGHT - 0.25, 0]),
  left: limb("left", [-0.05, EYE_HEIGHT - 0.5, 0]),
};
let standing = [0, 0, 0];

export const feet = () => transform(headset.rig, standing);
export const restOf = (part) => add(standing, part.offset);
export const whereIs = (part) => transform(headset.rig, part.position);
export const forwardOf = (part) =>
  headset.gaze ?? unit(transformDirection(headset.rig, rotate(part.turn, [0, 0, -1])));

/** The point that a limb touches things with, in its own frame. */
export function tipOf(part) {
  const joint =
    headset.bare && headset.device.hands[part.name].inputSource.hand.get("index-finger-tip");
  return joint ? translation(joint[IWER.P_SPACE].offsetMatrix) : [0, 0, 0];
}

export function pose(part, turn, position = restOf(part)) {
  if (!equal(turn, part.turn) || !equal(position, part.position)) part.movedAt = clock.frame;
  Object.assign(part, { turn, position });
  const { device } = headset;
  const { controllers, hands } = device;
  for (const tracked of part === limbs.head
    ? [device]
    : [controllers[part.name], hands[part.name]]) {
    tracked.position.set(...position);
    tracked.quaternion.set(...turn);
  }
}

export function walkBy(stride) {
  const [x, , z] = transformDirection(headset.unrig, stride);
  standing = add(standing, [x, 0, z]);
}

/** The place and direction of the player become the origin of the tracking space. */
export function recentre() {
  standing = [0, 0, 0];
  for (const part of Object.values(limbs)) pose(part, facing([0, 0, -1]));
  headset.device.recenter();
}

/** Work out the rig from where the app has put the eye. */
export function locate(eyeMatrix) {
  const { position, turn } = limbs.head;
  if (headset.isFlat) {
    headset.eye = [...eyeMatrix];
    headset.gaze = unit(transformDirection(eyeMatrix, [0, 0, -1]));
    headset.rig = poseMatrix(subtract(translation(eyeMatrix), position), [0, 0, 0, 1]);
  } else {
    headset.rig = multiply(eyeMatrix, invert(poseMatrix(position, turn)));
  }
  headset.unrig = invert(headset.rig);
}

export function setButton(hand, button, value) {
  if (button === "pinch") headset.device.hands[hand.name].updatePinchValue(value);
  else headset.device.controllers[hand.name].updateButtonValue(button, value);
}

function watchPolling({ inputSource: { gamepad } }) {
  const watch = (owner, property, what, mend = (value) => value) =>
    Object.defineProperty(owner, property, {
      get() {
        headset.polled.add(what);
        return mend(Reflect.get(Object.getPrototypeOf(owner), property, owner));
      },
    });
  // IWER has null for the axes of the touchpad that a Quest lacks, where a headset has 0.
  watch(gamepad, "axes", "axes", (axes) => axes.map((axis) => axis ?? 0));
  for (const [name, button] of Object.entries(gamepad[IWER.P_GAMEPAD].buttonsMap)) {
    for (const property of ["pressed", "value"]) watch(button, property, name);
  }
}

function mendSessions() {
  // IWER takes the offset as a matrix, so teleports would do nothing.
  wrap(XRReferenceSpace.prototype, "getOffsetReferenceSpace", (call, _space, args) => {
    args[0] = args[0].matrix ?? args[0];
    return call();
  });
  // IWER sends `select` and `squeeze` on the press; the standard, just before the release.
  const dispatch = EventTarget.prototype.dispatchEvent;
  XRSession.prototype.dispatchEvent = function (event) {
    const [, gesture, end] = /^(select|squeeze)(end)?$/.exec(event.type) ?? [];
    if (gesture && !end) return true;
    if (gesture && !headset.isCancelling) {
      const { frame, inputSource } = event;
      dispatch.call(this, new XRInputSourceEvent(gesture, { frame, inputSource }));
    }
    return dispatch.call(this, event);
  };
  // IWER has one session at a time, so an inline one would keep the immersive one out.
  wrap(navigator.xr, "requestSession", (call, _system, [mode, options]) => {
    if (mode === "inline") return new Promise(() => {});
    if (!headset.device.activeSession) headset.listeners = [];
    const lacking = options?.requiredFeatures?.filter(
      (f) => !headset.device.supportedFeatures.includes(f),
    );
    if (lacking?.length) headset.refusal = lacking.join(", ");
    return call();
  });
  // IWER lacks hit tests for transient input, and has the others only in a scanned room.
  const emptySource = async () => ({ cancel() {} });
  XRSession.prototype.requestHitTestSourceForTransientInput = emptySource;
  XRSession.prototype.requestHitTestSource = emptySource;
  XRFrame.prototype.getHitTestResultsForTransientInput = () => [];
  XRFrame.prototype.getHitTestResults = () => [];
  // IWER has one set for all frames, so an app that keeps the last would never see a new anchor.
  const anchors = Object.getOwnPropertyDescriptor(XRFrame.prototype, "trackedAnchors").get;
  Object.defineProperty(XRFrame.prototype, "trackedAnchors", {
    get() {
      return new Set(anchors.call(this));
    },
  });
  // IWER would log what a frame callback throws, where a browser reports it as uncaught.
  wrap(XRSession.prototype, "requestAnimationFrame", (call, _session, args) => {
    const callback = args[0];
    args[0] = (time, frame) => guarded(() => callback(time, frame));
    return call();
  });
}

/** IWER clears the canvas in each frame, and first waits on the GPU to learn the clear colour. */
function skipClearing() {
  const { get } = Object.getOwnPropertyDescriptor(XRWebGLLayer.prototype, "context");
  const skip = () => [];
  const skipped = {
    getParameter: skip,
    clear: skip,
    clearColor: skip,
    clearDepth: skip,
    clearStencil: skip,
  };
  Object.defineProperty(XRWebGLLayer.prototype, "context", {
    get() {
      return { ...skipped, canvas: get.call(this).canvas };
    },
  });
}

export function installHeadset() {
  headset.device = new IWER.XRDevice(IWER.metaQuest3, { ipd: 0 });
  headset.device.installRuntime({ forceInstall: true });
  mendSessions();
  skipClearing();
  spy(XRSession.prototype, "end", () => effects.add("the XR session ended"));
  spy(XRSession.prototype, "addEventListener", (_session, [type]) => headset.listeners.push(type));
  for (const part of Object.values(limbs)) pose(part, part.turn);
  for (const controller of Object.values(headset.device.controllers)) {
    watchPolling(controller);
    for (const motor of controller.inputSource.gamepad.hapticActuators) {
      spy(motor, "pulse", () => effects.add("a vibration"));
    }
  }
}
