// The mouse and a finger, as the events that a browser sends to what lies under them.

import { clock } from "./clock.js";
import { desk } from "./desk.js";
import { commit, focusOn, slide, takesText } from "./fields.js";
import { modifiers } from "./keyboard.js";
import { ancestry, elementAt, isOffLimits } from "./widgets.js";

export const TOUCH = "touch";
/** For each, an event's `button` and its bit in `buttons`. */
const BUTTONS = { "mouse:left": [0, 1], "mouse:middle": [1, 4], "mouse:right": [2, 2] };
const CLICKS = ["click", "auxclick", "contextmenu"];
const NO_BUTTON = -1;
const DOUBLE_CLICK_FRAMES = 24;
const LEAST_DRAG_PIXELS = 5;
const WHEEL_PIXELS = 100;

/** `x` and `y` are pixels in the viewport. */
export const mouse = { x: 0, y: 0, buttons: 0, isTouching: false };
const gesture = { over: null, start: null, captor: null, drag: null, lastClick: null };

export const isPointerButton = (control) => control in BUTTONS || control === TOUCH;
export const isPointerDown = () => mouse.buttons > 0;

/** Says whether the page let the event do what it usually does. */
function emit(target, type, more = {}, Kind = MouseEvent) {
  if (isOffLimits(target)) return false;
  const { x, y, buttons, isTouching } = mouse;
  const details = {
    ...{ clientX: x, clientY: y, screenX: x, screenY: y, buttons, ...modifiers() },
    ...{ pointerType: isTouching ? "touch" : "mouse", pointerId: 1 + isTouching, isPrimary: true },
    ...{ bubbles: !/(enter|leave)$/.test(type), cancelable: true, composed: true, view: window },
  };
  return target.dispatchEvent(new Kind(type, { ...details, ...more }));
}

/** The pointer event, and the mouse event that follows it. */
function emitBoth(target, what, more = {}) {
  const button = more.button ?? NO_BUTTON;
  emit(target, `pointer${what}`, { ...more, button }, PointerEvent);
  return mouse.isTouching || emit(target, `mouse${what}`, more);
}

function emitTouch(type) {
  const { target } = gesture.start;
  const { x, y } = mouse;
  const place = { clientX: x, clientY: y, pageX: x + scrollX, pageY: y + scrollY };
  const changedTouches = [new Touch({ identifier: 0, target, ...place })];
  const touches = type === "touchend" ? [] : changedTouches;
  return emit(target, type, { touches, targetTouches: touches, changedTouches }, TouchEvent);
}

const emitDrag = (target, type) =>
  emit(target, type, { dataTransfer: gesture.drag.data }, DragEvent);

function hover() {
  const { over: before, captor } = gesture;
  const now = desk.lock ?? (captor?.isConnected ? captor : elementAt(mouse.x, mouse.y));
  if (now === before) return now;
  const [left, entered] = [ancestry(before), ancestry(now)];
  if (before) emitBoth(before, "out", { relatedTarget: now });
  for (const each of left.filter((one) => !entered.includes(one))) emitBoth(each, "leave");
  emitBoth(now, "over", { relatedTarget: before });
  for (const each of entered.filter((one) => !left.includes(one))) emitBoth(each, "enter");
  return (gesture.over = now);
}

const hasStrayed = ({ x, y }) => Math.hypot(mouse.x - x, mouse.y - y) >= LEAST_DRAG_PIXELS;

/** HTML's drag and drop takes the place of the mouse's events. Says whether it is under way. */
function dragOn() {
  const { start } = gesture;
  if (start?.draggable && hasStrayed(start)) {
    gesture.drag = { source: start.draggable, data: new DataTransfer() };
    if (!emitDrag(start.draggable, "dragstart")) gesture.drag = null;
    start.draggable = null;
  }
  const { drag } = gesture;
  if (!drag) return false;
  const over = elementAt(mouse.x, mouse.y);
  if (over !== drag.over) emitDrag(over, "dragenter");
  if (over !== drag.over && drag.over) emitDrag(drag.over, "dragleave");
  Object.assign(drag, { over, isWelcome: !emitDrag(over, "dragover") });
  return true;
}

/** A captured mouse stays where it is. */
export function moveBy(movementX, movementY) {
  if (!desk.lock) {
    mouse.x = Math.min(Math.max(mouse.x + movementX, 0), innerWidth - 1);
    mouse.y = Math.min(Math.max(mouse.y + movementY, 0), innerHeight - 1);
  }
  if (dragOn()) return;
  emitBoth(hover(), "move", { movementX, movementY });
  if (mouse.isTouching) emitTouch("touchmove");
  if (gesture.start?.isHeeded) slide(gesture.start.target, mouse.x, mouse.y);
}

function click(target, button) {
  const { lastClick: last } = gesture;
  const isDouble =
    !button && last && clock.frame - last.frame < DOUBLE_CLICK_FRAMES && !hasStrayed(last);
  gesture.lastClick = isDouble || button ? null : { ...mouse, frame: clock.frame };
  emit(target, CLICKS[button], { button, detail: isDouble ? 2 : 1 }, PointerEvent);
  if (isDouble) emit(target, "dblclick", { detail: 2 });
}

/** Only the first button to go down and the last to come up make pointer events. */
function emitButton(target, what, button, isAlone) {
  const details = { button, detail: 1 };
  return isAlone ? emitBoth(target, what, details) : emit(target, `mouse${what}`, details);
}

/** A finger and the mouse are not used at once. */
export function pressPointer(control) {
  const isFirst = !isPointerDown();
  if (!isFirst && (mouse.isTouching || control === TOUCH)) return;
  const [button, bit] = BUTTONS[control] ?? BUTTONS["mouse:left"];
  mouse.isTouching = control === TOUCH;
  const target = hover();
  mouse.buttons |= bit;
  if (isFirst) gesture.start = { ...mouse, target };
  if (mouse.isTouching) gesture.captor = target;
  let isHeeded = emitButton(target, "down", button, isFirst);
  if (mouse.isTouching) isHeeded = emitTouch("touchstart");
  if (!isHeeded || !isFirst || button) return;
  const draggable = mouse.isTouching ? null : target.closest("[draggable=true]");
  Object.assign(gesture.start, { isHeeded, draggable });
  focusOn(target);
  slide(target, mouse.x, mouse.y);
}

function endTouch({ target, isHeeded, ...start }) {
  const isTap = emitTouch("touchend") && isHeeded && !hasStrayed(start);
  if (!isTap) return;
  for (const type of ["mousemove", "mousedown", "mouseup"]) emit(target, type);
  click(target, 0);
}

export function releasePointer(control) {
  const [button, bit] = BUTTONS[control] ?? BUTTONS["mouse:left"];
  if (!(mouse.buttons & bit) || mouse.isTouching !== (control === TOUCH)) return;
  const { start, drag } = gesture;
  const target = drag ? drag.over : hover();
  mouse.buttons &= ~bit;
  if (drag) {
    if (drag.isWelcome) emitDrag(target, "drop");
    emitDrag(drag.source, "dragend");
  } else {
    emitButton(target, "up", button, !isPointerDown());
    if (!takesText(start.target)) commit(start.target);
    const shared = ancestry(start.target).find((each) => ancestry(target).includes(each));
    if (mouse.isTouching) endTouch(start);
    else if (shared) click(shared, button);
  }
  gesture.drag = null;
  if (isPointerDown()) return;
  Object.assign(gesture, { start: null, captor: null });
  mouse.isTouching = false;
}

/** `way` is 1 for down and -1 for up. */
export const turnWheel = (way) =>
  emit(hover(), "wheel", { deltaY: way * WHEEL_PIXELS }, WheelEvent);

/** The browser would refuse to capture a pointer that it does not know. */
export function watchCapture() {
  Object.assign(Element.prototype, {
    setPointerCapture() {
      if (gesture.start) gesture.captor = this;
    },
    releasePointerCapture() {
      if (gesture.captor === this) gesture.captor = null;
    },
    hasPointerCapture() {
      return gesture.captor === this;
    },
  });
}
