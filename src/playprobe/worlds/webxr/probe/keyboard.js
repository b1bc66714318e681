// The keyboard. Keys go by their `code`, such as KeyW.

import { clock } from "./clock.js";
import { codeOf } from "./desk.js";
import { notes } from "./effects.js";
import { erase, focused, insert, submit, takesText } from "./fields.js";
import { writingOnCanvas } from "./looks.js";
import { isAvoided, offers } from "./offers.js";
import { stage } from "./stage.js";
import { isAvoidedElement } from "./widgets.js";

const NAMED_KEYS = {
  Backspace: ["Backspace", 8],
  Tab: ["Tab", 9],
  Enter: ["Enter", 13],
  ShiftLeft: ["Shift", 16],
  ControlLeft: ["Control", 17],
  Escape: ["Escape", 27],
  Space: [" ", 32],
  ArrowLeft: ["ArrowLeft", 37],
  ArrowUp: ["ArrowUp", 38],
  ArrowRight: ["ArrowRight", 39],
  ArrowDown: ["ArrowDown", 40],
  Delete: ["Delete", 46],
};
const STEERING = /^(Arrow.*|Key[WASD]|Escape|Tab)$/;
const ONLY_STEERING =
  "While a canvas shows words that `avoid` matches, it gets only steering keys.";
const FRAMES_BEFORE_A_REPEAT = 30;
const FRAMES_BETWEEN_REPEATS = 2;

/** The frame in which each key that is down went down. */
const down = new Map();

export const modifiers = () => ({
  shiftKey: down.has("ShiftLeft"),
  ctrlKey: down.has("ControlLeft"),
});

/** Says whether the page let the key do what it usually does. */
function emit(type, code, { character, repeat = false } = {}) {
  const last = code.at(-1);
  const letter = character ?? (down.has("ShiftLeft") ? last : last.toLowerCase());
  const [key, number] = NAMED_KEYS[code] ?? [letter, last.charCodeAt(0)];
  const charCode = type !== "keypress" ? 0 : code === "Enter" ? number : key.codePointAt(0);
  const keyCode = charCode || number;
  const details = { code, key, keyCode, charCode, which: keyCode, repeat, ...modifiers() };
  // An engine's canvas that can take the focus has it after the first click.
  const canvas = stage.renderer?.domElement;
  const fallback = canvas?.isConnected && canvas.tabIndex >= 0 ? canvas : document.body;
  const always = { bubbles: true, cancelable: true, composed: true, view: window };
  const event = new KeyboardEvent(type, { ...details, ...always });
  return (focused() ?? fallback ?? document).dispatchEvent(event) && key;
}

function strike(code, details) {
  const key = emit("keydown", code, details);
  if (key === "Backspace") erase();
  const isTyped = key === "Enter" || (key && [...key].length === 1);
  if (!isTyped || !emit("keypress", code, details)) return;
  if (key === "Enter") submit();
  else insert(key);
}

/** By its name, or since it could choose what is avoided: the focus, or words on a canvas. */
function isBarredKey(code) {
  if (!offers.avoid.length) return false;
  const element = focused();
  if (element && isAvoidedElement(element)) return true;
  if (takesText(element)) return false;
  const name = code.replace(/^(Key|Digit|Arrow)|(?<=Shift|Control)Left$/, "");
  if (isAvoided(name.replace("Control", "Ctrl"))) return true;
  const canvases = STEERING.test(code) ? [] : [...document.querySelectorAll("canvas")];
  const words = canvases.flatMap((canvas) => [...writingOnCanvas(canvas).keys()]).find(isAvoided);
  if (words) notes.add(ONLY_STEERING);
  return Boolean(words);
}

export function sendKey(code, isDown) {
  if (isDown ? isBarredKey(code) : !down.has(code)) return;
  if (isDown) down.set(code, clock.frame);
  else down.delete(code);
  if (isDown) strike(code);
  else emit("keyup", code);
}

/** Call it in each frame. Many games move only on `keydown`, and count on the repeats. */
export function repeatKey() {
  const [code, since] = [...down].at(-1) ?? [];
  const held = clock.frame - since - FRAMES_BEFORE_A_REPEAT;
  if (held >= 0 && held % FRAMES_BETWEEN_REPEATS === 0 && !isBarredKey(code))
    strike(code, { repeat: true });
}

export function typeCharacter(character) {
  if (isBarredKey(codeOf(character))) return;
  strike(codeOf(character), { character });
  emit("keyup", codeOf(character), { character });
}
