// Turns the emulated headset into a phone: no controllers, and a finger on the screen.

import { wrap } from "../hooks.js";
import { facing, poseMatrix, rotate, subtract } from "../vectors.js";
import { installSenses } from "./senses.js";

/** An input source that is there only while a finger is down. */
class Finger {
  source = null;
  #target = null;
  #events = [];

  constructor(device) {
    this.device = device;
  }

  /** The finger stays on this point of the room until it is lifted. */
  press(point) {
    const space = new XRSpace(this.device[IWER.P_DEVICE].globalSpace);
    this.source = new XRInputSource("none", "screen", ["generic-touchscreen"], space);
    this.#target = point;
    this.#events = ["selectstart"];
  }

  lift() {
    if (this.source) this.#events.push("select", "selectend");
  }

  /** At the start of a frame, before the app's callbacks. */
  update(frame) {
    const { source: inputSource } = this;
    if (!inputSource) return;
    const eye = [...this.device.position.vec3];
    const ray = poseMatrix(eye, facing(subtract(this.#target, eye)));
    inputSource.targetRaySpace[IWER.P_SPACE].offsetMatrix.set(ray);
    frame.session[IWER.P_SESSION].updateActiveInputSources();
    // One event in a frame, so that even the quickest tap has a hit test before it ends.
    const types = this.#events.splice(0, this.#events[0] === "select" ? 2 : 1);
    for (const type of types) {
      const event = new XRInputSourceEvent(type, { frame, inputSource });
      EventTarget.prototype.dispatchEvent.call(frame.session, event);
    }
    if (types.includes("selectend")) this.source = null;
  }
}

/** A real device starts its spaces where it is, level, and facing its own way. */
function anchorSpaces(room, [[x, y, z], turn]) {
  const [across, , along] = rotate(turn, [0, 0.1, -1]);
  wrap(XRSession.prototype, "requestReferenceSpace", async (call, _session, [type]) => {
    const space = await call();
    const origin = [x, type.endsWith("floor") ? room.floor : y, z];
    const matrix = poseMatrix(origin, facing([across, 0, along]));
    if (type !== "viewer") space[IWER.P_SPACE].offsetMatrix.set(matrix);
    return space;
  });
}

/** An app for phones may require it, and must get as far as asking for a room. */
export function allowOverlay() {
  IWER.metaQuest3.supportedFeatures.push("dom-overlay");
  Object.defineProperty(XRSession.prototype, "domOverlayState", {
    get() {
      return this.enabledFeatures.includes("dom-overlay") ? { type: "screen" } : null;
    },
  });
}

/** Returns the finger. */
export function installPhone(device, room, { start, degrees }, onFrame = () => {}) {
  const finger = new Finger(device);
  const inner = device[IWER.P_DEVICE];
  inner.supportedSessionModes = ["inline", "immersive-ar"];
  // A-Frame offers a VR session wherever it can make offers, and fails if that is turned down.
  wrap(navigator.xr, "offerSession", (call, _system, [mode]) =>
    mode === "immersive-ar" ? call() : new Promise(() => {}),
  );
  inner.interactionMode = "screen-space";
  device.fovy = (degrees * Math.PI) / 180;
  device.position.set(...start[0]);
  device.quaternion.set(...start[1]);
  for (const controller of Object.values(device.controllers)) controller.connected = false;
  Object.defineProperty(device, "inputSources", {
    get: () => (finger.source ? [finger.source] : []),
  });
  wrap(inner, "onFrameStart", (call, _inner, [frame]) => {
    call();
    finger.update(frame);
  });
  anchorSpaces(room, start);
  installSenses(device, room, onFrame);
  return finger;
}
