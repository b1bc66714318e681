// What a page listens for at the desk, and the mouse as the walker uses it: on the scene alone.

import { headset } from "./headset.js";
import { spy } from "./hooks.js";
import { stage } from "./stage.js";
import { dot, invert, subtract, transform, translation, unit } from "./vectors.js";

const CODES = {
  Up: "ArrowUp",
  Down: "ArrowDown",
  Left: "ArrowLeft",
  Right: "ArrowRight",
  Shift: "ShiftLeft",
  Ctrl: "ControlLeft",
  " ": "Space",
  "\n": "Enter",
};
const USUAL_KEYS = ["Space", "Enter", "KeyE", "KeyF", "KeyQ", "KeyR", "Digit1", "Digit2"];
const LITERAL = /(["'`])(Key[A-Z]|Digit\d|Space|Enter|Arrow[A-Z][a-z]+|[a-zA-Z\d ])\1/g;
const HANDLED = "keydown keyup keypress mousedown mousemove mouseup click contextmenu wheel".split(
  " ",
);
const NO_BUTTON = -1;
const CORNER = [-0.98, 0.98];
const CENTRED = Math.cos(0.02);

export const desk = {
  /** The types of event that the page listens for. */
  heard: new Set(),
  /** The keys that its listeners name. */
  named: new Set(),
  /** Whether a listener names none, as one does that fills a table. */
  takesAnyKey: false,
  /** The element that has captured the mouse. */
  lock: null,
  /** From -1 to 1 across and up the view. */
  at: CORNER,
  isDown: false,
  /** The radians of yaw and pitch that a pixel turns a captured mouse by. */
  sensitivity: [-0.002, -0.002],
};

/** Of a character, or of a key's name such as Up. */
export function codeOf(name) {
  if (/^[a-z]$/i.test(name)) return `Key${name.toUpperCase()}`;
  return /^\d$/.test(name) ? `Digit${name}` : (CODES[name] ?? name);
}

function noticeListener(_target, [type, listener]) {
  desk.heard.add(type);
  if (!/^key(down|up|press)$/.test(type)) return;
  const named = [...String(listener?.handleEvent ?? listener).matchAll(LITERAL)];
  for (const [, , literal] of named) desk.named.add(codeOf(literal));
  desk.takesAnyKey ||= !named.length;
}

/** Handlers such as `window.onkeydown` are set without a call. */
export function noticeHandlers() {
  for (const target of [window, document, document.body, stage.renderer?.domElement]) {
    for (const type of HANDLED) {
      if (target?.[`on${type}`]) noticeListener(target, [type, target[`on${type}`]]);
    }
  }
}

export const likelyKeys = () => [
  ...new Set([...desk.named, ...(desk.takesAnyKey ? USUAL_KEYS : [])]),
];

export const hearsDrags = () =>
  ["down", "move", "up"].every(
    (end) => desk.heard.has(`mouse${end}`) || desk.heard.has(`pointer${end}`),
  );

export function setLock(element) {
  if (headset.device.activeSession) return;
  desk.lock = element;
  setTimeout(() => document.dispatchEvent(new Event("pointerlockchange", { bubbles: true })));
}

export function watchDesk() {
  spy(EventTarget.prototype, "addEventListener", noticeListener);
  // The browser would grant the lock only to a real user's gesture.
  Element.prototype.requestPointerLock = async function () {
    setLock(this);
  };
  Document.prototype.exitPointerLock = () => setLock(null);
  Object.defineProperty(Document.prototype, "pointerLockElement", { get: () => desk.lock });
}

/** The pixel of a place in the view, which is from -1 to 1 across and up. */
export function canvasPixel([x, y]) {
  const { left, top, width, height } = stage.renderer.domElement.getBoundingClientRect();
  return [left + (width * (1 + x)) / 2, top + (height * (1 - y)) / 2];
}

/** `what` is "move", "down" or "up". Once captured, the mouse is mid-view. */
export function sendMouse(what, [movementX, movementY] = [0, 0]) {
  const canvas = stage.renderer.domElement;
  const [clientX, clientY] = canvasPixel(desk.lock ? [0, 0] : desk.at);
  if (what !== "move") desk.isDown = what === "down";
  const details = {
    clientX,
    clientY,
    movementX,
    movementY,
    buttons: Number(desk.isDown),
    pointerType: "mouse",
    isPrimary: true,
    pointerId: 1,
    bubbles: true,
    view: window,
  };
  const button = what === "move" ? NO_BUTTON : 0;
  canvas.dispatchEvent(new PointerEvent(`pointer${what}`, { ...details, button }));
  canvas.dispatchEvent(new MouseEvent(`mouse${what}`, details));
  if (what === "up") canvas.dispatchEvent(new PointerEvent("click", details));
}

export const anglesOf = ([x, y, z]) => [Math.atan2(-x, -z), Math.atan2(y, Math.hypot(x, z))];
export const shortestTurn = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

// Just after a session, an engine may not have shown its flat camera yet.
const lensOf = (camera) => camera?.projectionMatrix.elements ?? { 0: 1, 5: 1 };

/** Where a point is in the view, if it is. */
export function inView(point) {
  const [x, y, z] = transform(invert(headset.eye), point);
  const lens = lensOf(stage.camera);
  const at = [(lens[0] * x) / -z, (lens[5] * y) / -z];
  return z < 0 && at.every((share) => Math.abs(share) < 1) ? at : null;
}

const wayTo = (point) => unit(subtract(point, translation(headset.eye)));

export const canPointAt = (point) => Boolean(desk.lock || inView(point));
export const pointsAt = (point) =>
  desk.lock ? dot(wayTo(point), headset.gaze) > CENTRED : canPointAt(point);

/** A captured mouse turns the view towards a point. A free one goes to it, or else to a corner. */
export function moveMouseTo(point) {
  if (desk.lock) {
    const [wanted, now] = [anglesOf(wayTo(point)), anglesOf(headset.gaze)];
    const pixels = wanted.map((angle, i) => shortestTurn(angle - now[i]) / desk.sensitivity[i]);
    if (pixels.some((count) => Math.abs(count) >= 1)) sendMouse("move", pixels.map(Math.round));
  } else {
    const [before, at] = [desk.at, (point && inView(point)) ?? CORNER];
    const { clientWidth, clientHeight } = stage.renderer.domElement;
    const pixels = [(at[0] - before[0]) * clientWidth, (before[1] - at[1]) * clientHeight];
    desk.at = at;
    if (at !== before)
      sendMouse(
        "move",
        pixels.map((count) => count / 2),
      );
  }
}

function rayAt([x, y]) {
  const lens = lensOf(stage.camera);
  return wayTo(transform(headset.eye, [x / lens[0], y / lens[5], -1]));
}

/** The direction that a click would go in now. */
export const mouseRay = () => (desk.lock ? headset.gaze : rayAt(desk.at));

export function rayThrough(x, y) {
  const { left, top, width, height } = stage.renderer.domElement.getBoundingClientRect();
  return rayAt([(2 * (x - left)) / width - 1, 1 - (2 * (y - top)) / height]);
}
