// What A-Frame says outright: who listens for what, and which cursors there are.

import { casting } from "./casts.js";
import { desk } from "./desk.js";
import { FACE_BUTTONS, headset, limbs } from "./headset.js";
import { cached, spy } from "./hooks.js";

export const PRESSES = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
const GRABBING = /grab|super-hands|collider/;
const CONTROLLER = /^(?!(look|wasd|orbit|movement|keyboard|gamepad|touch|trackpad)-).*-controls/;
const TRACKED_HAND = "hand-tracking-controls";

const listeners = new WeakMap();
/** The entities that a cursor or a hand has sent a press to. */
export const pressedEntities = new Set();
export const wasPressed = (el) => pressedEntities.has(el);

export const aframeScene = () => document.querySelector("a-scene");

export function watchListeners() {
  const of = (element, type) =>
    cached(
      cached(listeners, element, () => new Map()),
      type,
      () => new Set(),
    );
  spy(Element.prototype, "addEventListener", (element, [type, listener]) =>
    of(element, type).add(listener),
  );
  spy(Element.prototype, "removeEventListener", (element, [type, listener]) =>
    of(element, type).delete(listener),
  );
  for (const type of ["click", "mousedown", "grab-start"]) {
    const notice = ({ target, detail }) => {
      // A cursor sends each event to itself as well.
      if (detail?.cursorEl || detail?.hand) pressedEntities.add(target);
    };
    window.addEventListener(type, notice, { capture: true });
  }
}

/** By type of event. */
export const listenersOf = (el) => listeners.get(el) ?? new Map();

export const listensFor = (el, type) =>
  Boolean(el[`on${type}`] || listeners.get(el)?.get(type)?.size);

function limbHolding(el) {
  for (let holder = el; holder?.components; holder = holder.parentElement) {
    if (holder.components.camera) return limbs.head;
    const tracked =
      holder.components["tracked-controls-webxr"] ?? holder.components["tracked-controls"];
    const side = tracked?.controller?.handedness ?? tracked?.data?.hand;
    if (side) return limbs[side];
  }
  return undefined;
}

/** Whether it waits to be picked up, has a collider, or is moved by the physics. */
const isSolidToHands = ({ el }) =>
  Boolean(
    el && (listensFor(el, "grab-start") || el.components["obb-collider"] || el.body?.mass > 0),
  );

const feelsOf = (thing) => [...(thing.feels?.values() ?? [])];

const handEntities = () => [
  ...document.querySelectorAll("[tracked-controls], [tracked-controls-webxr]"),
];

/** Whether anything but A-Frame's own model of a controller listens to a hand's thumbstick. */
function isStickHeard(hand) {
  const models = Object.values(hand.components).filter(({ name }) => /touch-controls$/.test(name));
  const isTheirs = (listener) => models.every((model) => model.onThumbstickMoved !== listener);
  for (let el = hand; el; el = el.parentElement) {
    if ([...(listenersOf(el).get("thumbstickmoved") ?? [])].some(isTheirs)) return true;
  }
  return false;
}

/** The hands that have a component for taking or touching things, as pointers. */
export function grabbingHands() {
  const grabs = ({ components = {} }) =>
    !components[TRACKED_HAND] && Object.keys(components).some((name) => GRABBING.test(name));
  const parts = new Set(handEntities().filter(grabs).map(limbHolding).filter(Boolean));
  const finds = (thing) =>
    isSolidToHands(thing) || feelsOf(thing).some(({ part }) => parts.has(part));
  return [...parts].map((part) => ({ part, button: "squeeze", touches: true, finds }));
}

/** The bare hands, as pointers. A pinch begins with a poke, so it serves for both. */
export function trackedHands() {
  const hands = [...document.querySelectorAll(`[${TRACKED_HAND}]`)];
  const sides = new Set(hands.map((el) => el.components[TRACKED_HAND]?.data?.hand));
  const finds = (thing) => isSolidToHands(thing) || feelsOf(thing).some(({ bare }) => bare);
  return [limbs.right, limbs.left]
    .filter(({ name }) => sides.has(name))
    .map((part) => ({ part, button: "pinch", bare: true, touches: true, holds: true, finds }));
}

/** A-Frame itself polls every control, so only listeners and components tell what the app heeds. */
export function aframeControls() {
  const has = (selector) => document.querySelector(selector) !== null;
  // Those hands listen for every button, to move their fingers.
  const buttons = has("[hand-controls]") ? [] : Object.keys(FACE_BUTTONS);
  return {
    steers: handEntities().some(isStickHeard) || has("[movement-controls], [smooth-locomotion]"),
    teleports: has("[blink-controls], [teleport-controls]"),
    keys: buttons.filter((button) => desk.heard.has(`${button[0]}buttondown`)),
  };
}

/** Whether a scene has a cursor for the mouse, and nothing for anyone in a headset. */
export function isForMouseOnly(scene) {
  const components = [scene, ...scene.querySelectorAll("*")].flatMap((el) =>
    Object.values(el.components ?? {}),
  );
  const cursors = components.filter(({ name }) => name === "cursor");
  return (
    cursors.length > 0 &&
    cursors.every(({ data }) => data?.rayOrigin === "mouse") &&
    !components.some(({ name }) => CONTROLLER.test(name))
  );
}

function pointerOf(cursor) {
  const { rayOrigin, fuse, downEvents, hand } = cursor.data;
  if (rayOrigin === "mouse") return { cursor, part: limbs.head, button: "mouse" };
  if (rayOrigin === "xrselect")
    return { cursor, part: limbs[hand] ?? limbs.right, button: "trigger", blind: true };
  const isGrip = downEvents?.length && downEvents.every((type) => type.startsWith("grip"));
  return {
    cursor,
    holds: !fuse,
    part: limbHolding(cursor.el),
    button: fuse ? "fuse" : isGrip ? "squeeze" : "trigger",
  };
}

/** The scene's cursors as pointers. Also ties each raycaster to the limb that moves it. */
export function cursorPointers() {
  const pointers = [];
  for (const el of aframeScene()?.ownerDocument.querySelectorAll("[raycaster]") ?? []) {
    const { raycaster, ...others } = el.components ?? {};
    if (!raycaster?.raycaster) continue;
    const cursors = Object.values(others).filter(({ name, data }) => name === "cursor" && data);
    const own = cursors.map(pointerOf).filter((pointer) => pointer.part);
    // A cursor that casts only on an event keeps its last ray, which tells nothing of the limb.
    const follows = !own.some((pointer) => pointer.blind || pointer.button === "mouse");
    casting.owners.set(raycaster.raycaster, follows ? limbHolding(el) : undefined);
    const usable = own.filter(({ button }) => (button === "mouse") === headset.isFlat);
    if (raycaster.data.enabled)
      pointers.push(...usable.map((pointer) => ({ ...pointer, raycaster })));
  }
  return pointers;
}
