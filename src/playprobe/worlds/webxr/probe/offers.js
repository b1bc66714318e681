// Works out which things can be selected, how surely, and with which pointers.
//
// A pointer is a limb to aim and a button to work: "trigger", "squeeze", "mouse" or "fuse".

import { aframeScene, cursorPointers, listensFor } from "./aframe.js";
import { casting, castsBy } from "./casts.js";
import { clock } from "./clock.js";
import { feet, headset, limbs } from "./headset.js";
import { lineage } from "./hooks.js";
import { nameOf } from "./names.js";
import { stage } from "./stage.js";
import { scenery, thingAt } from "./things.js";
import { longestSide, nearestIn, sizeOf, subtract, touch } from "./vectors.js";

const PRESSES = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
const HOVERS = [
  "mouseenter",
  "fusing",
  "raycaster-intersected",
  "pointerover",
  "pointerenter",
  "pointermove",
  "doubleclick",
  "grab-start",
  "hover-start",
];
const BUILDING_METRES = 3.5;
const STOREY = 3;
const LABEL_GAP = 0.1;
// A gaze cursor also answers to the controllers' triggers, so it goes first and they point away.
const PREFERENCE = ["head trigger", "head fuse", "right", "left", "head mouse"];

export const offers = { pointers: [], avoid: [], range: 0, start: null };

/** "press" or "hover", if the app has put such a handler on a node. */
function handlerOn(node) {
  const el = node.el?.object3D === node ? node.el : null;
  const props = Object.keys(node.__r3f?.handlers ?? {}).map((name) => name.slice(2).toLowerCase());
  if (!el && !props.length && !node._listeners) return null;
  const has = (type) =>
    props.includes(type) || node._listeners?.[type]?.length || (el && listensFor(el, type));
  return PRESSES.some(has) ? "press" : HOVERS.some(has) ? "hover" : null;
}

/** The buttons that a three.js app listens for. three.js itself listens for each event once. */
export function gestures() {
  const heard = (gesture) =>
    [gesture, `${gesture}start`, `${gesture}end`].some(
      (type) =>
        [...stage.grips].some((grip) => grip._listeners?.[type]?.length) ||
        headset.device.activeSession?.[`on${type}`] ||
        headset.listeners.filter((each) => each === type).length > 1,
    );
  return [...(heard("select") ? ["trigger"] : []), ...(heard("squeeze") ? ["squeeze"] : [])];
}

function castPointers(cursors, buttons) {
  const theirs = new Set(cursors.map((pointer) => pointer.raycaster.raycaster));
  return Object.values(limbs).flatMap((part) => {
    const casts = castsBy(part).filter((cast) => !theirs.has(cast.raycaster));
    const hovers = casts.some((cast) => !cast.button);
    const button = hovers ? (buttons[0] ?? "trigger") : casts[0]?.button;
    return casts.length ? [{ part, button, casts }] : [];
  });
}

function findPointers() {
  const [cursors, buttons] = [cursorPointers(), gestures()];
  const rank = ({ part, button }) =>
    PREFERENCE.findIndex((kind) => `${part.name} ${button}`.startsWith(kind));
  const pointers = [...cursors, ...castPointers(cursors, buttons)].sort(
    (a, b) => rank(a) - rank(b),
  );
  if (pointers.length) return pointers;
  // Without a ray, an app can only go by where the hand is.
  if (aframeScene()) return [{ part: limbs.right, button: "squeeze", touches: true }];
  return buttons.slice(0, 1).map((button) => ({ part: limbs.right, button, touches: true }));
}

const isBuilding = (thing) => longestSide(thing.box) > BUILDING_METRES;

/** Adds `reaches(thing)`, and `vague` where the pointer tests more than what is meant for use. */
function sizeUp(pointer, present) {
  if (pointer.touches)
    return Object.assign(pointer, { reaches: (thing) => !isBuilding(thing), vague: true });
  if (pointer.cursor) {
    const { el, data } = pointer.raycaster;
    const listed = data.objects ? new Set(el.sceneEl.querySelectorAll(data.objects)) : null;
    const reaches = (thing) => !listed || listed.has(thing.el);
    const delegates = [el, el.sceneEl].some((each) =>
      PRESSES.some((type) => listensFor(each, type)),
    );
    return Object.assign(pointer, { reaches, vague: true, silent: !listed && !delegates });
  }
  const { casts } = pointer;
  const tested = (object) => casts.some((cast) => cast.tested.has(object));
  const lastCast = Math.max(...casts.map((cast) => cast.frame));
  // Both hands tend to share a list, and it may have shown as a kept one for only one of them.
  const lists = Object.values(limbs)
    .flatMap(castsBy)
    .flatMap((cast) => cast.lists);
  const wasTested = (thing) => thing.drawn.some(tested);
  const isListed = (thing) =>
    lineage(thing.node).some((node) => lists.some((list) => list.includes(node)));
  // An app that casts only on a press has not yet said anything about what came after the last.
  const isNew = (thing) => thing.since >= lastCast && casts.every((cast) => cast.button);
  const reaches = (thing) =>
    wasTested(thing) || (isNew(thing) && (!lists.length || isListed(thing)));
  const reached = present.filter(wasTested);
  const vague =
    reached.length === present.length || reached.some(isBuilding) || Boolean(aframeScene());
  const singlesOut = (thing) =>
    (wasTested(thing) || lists.length > 0) && !tested(thing.node.parent);
  return Object.assign(pointer, {
    reaches,
    vague,
    singlesOut,
    everything: reached.length === present.length,
  });
}

function offerByHandler(thing, holder, handler) {
  const owner = thingAt(holder);
  if (owner !== thing && owner?.present && owner.pieces.length) return { owner };
  // A handler on a group may serve one model, or many buttons and the panel behind them.
  const isAlone = owner === thing || holder.children.length === 1;
  const canBePressed = offers.pointers.some((pointer) => !pointer.touches);
  return { owner: thing, offer: handler === "press" && isAlone && canBePressed ? "sure" : "guess" };
}

function offerByRays(thing, listens) {
  const pointers = thing.pointers.filter(
    (pointer) => !pointer.silent && !(pointer.touches && thing.el),
  );
  if (!pointers.length) return { owner: thing };
  if (thing.parent?.owner?.offer && !thing.el) return { owner: thing.parent.owner };
  if (isBuilding(thing) && pointers.every((p) => p.everything || p.cursor)) return { owner: thing };
  const isSure = pointers.some(
    (p) => !p.vague && p.singlesOut(thing) && (listens || p.casts?.some((cast) => cast.button)),
  );
  return { owner: thing, offer: isSure ? "sure" : "guess" };
}

const simplified = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
export const isAvoided = (text) => offers.avoid.some((pattern) => pattern.test(simplified(text)));

function markAvoided(things) {
  const tags = (node) => [
    nameOf(node) ?? "",
    ...(node.el?.object3D === node ? node.el.classList : []),
  ];
  for (const thing of things) {
    const words = [thing.id, thing.label, ...lineage(thing.node).slice(0, -1).flatMap(tags)];
    thing.avoided = words.some(isAvoided) || Boolean(thing.parent?.avoided);
  }
  // A label need not be a child of the button that it lies on.
  const labels = things.filter((thing) => thing.present && thing.text && isAvoided(thing.text));
  for (const label of labels.filter((thing) => !thing.offer || thing.offer === "guess")) {
    const centre = sizeOf(label.box).map((side, i) => label.box[i] + side / 2);
    for (const thing of things) {
      thing.avoided ||= !isBuilding(thing) && touch(thing.box, [...centre, ...centre], LABEL_GAP);
    }
  }
  for (const thing of things) if (thing.avoided && thing.owner) thing.owner.avoided = true;
}

/** Whether it may take a way that Playprobe does not go: a long one, or one to another storey. */
function isRemote({ box }) {
  const [x, y, z] = (offers.start ??= feet());
  const [across, , along] = subtract(nearestIn(box, offers.start), [x, y, z]);
  return Math.hypot(across, along) > offers.range || box[1] > y + STOREY || box[4] < y - STOREY / 4;
}

const isShapedByShader = ({ drawn }) =>
  drawn.some((object) => object.geometry.isInstancedBufferGeometry);

/** Give each thing its `owner`, which a press on it goes to, its `offer` and its `pointers`. */
export function appraise() {
  const { things } = scenery;
  const present = things.filter((thing) => thing.present && thing.pieces.length);
  for (const thing of things) {
    thing.since = thing.present ? (thing.since ?? clock.frame) : undefined;
    Object.assign(thing, { owner: thing, offer: null, pointers: [] });
  }
  offers.pointers = findPointers().map((pointer) => sizeUp(pointer, present));
  const listens = gestures().length > 0;
  for (const thing of present) {
    thing.pointers = offers.pointers.filter((pointer) => pointer.reaches(thing));
    const holder = lineage(thing.node).slice(0, -1).find(handlerOn);
    Object.assign(
      thing,
      holder ? offerByHandler(thing, holder, handlerOn(holder)) : offerByRays(thing, listens),
    );
  }
  for (const thing of present.filter((each) => each.offer)) {
    if (!thing.pieces.some(({ shape }) => shape.count)) thing.offer = null;
    else if (isRemote(thing) || isShapedByShader(thing)) thing.offer = "guess";
  }
  if (offers.avoid.length) markAvoided(things);
}

export const hasCast = () => casting.idle.size + casting.pressed.size > 0;
