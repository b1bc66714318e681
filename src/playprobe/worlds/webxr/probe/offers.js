// Works out which things can be used, how surely, and with which pointers.

import { PRESSES, listensFor } from "./aframe.js";
import { casting } from "./casts.js";
import { clock } from "./clock.js";
import { feet, headset, limbs } from "./headset.js";
import { lineage } from "./hooks.js";
import { nameOf } from "./names.js";
import { findPointers, isBuilding, listensForButtons } from "./pointers.js";
import { scenery, thingAt } from "./things.js";
import { nearestIn, sizeOf, subtract, touch } from "./vectors.js";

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
const HOLDS = [
  ["grab-start"],
  ["drag-start"],
  ["mousedown", "mouseup"],
  ["pointerdown", "pointerup"],
  ["pointerdown", "pointermove"],
];
const SOCKET_NAME = /socket|slot|(?<!b|c)lock|hole|holder|basket|(?<![a-z])(bin|drop|target|goal)/i;
const STOREY = 3;
const LABEL_GAP = 0.1;

export const offers = { pointers: [], avoid: [], range: 0, start: null };

/** Tells of a type of event whether the app has put a handler for it on a node. */
function handlersOn(node) {
  const el = node.el?.object3D === node ? node.el : null;
  const props = Object.keys(node.__r3f?.handlers ?? {}).map((name) => name.slice(2).toLowerCase());
  if (!el && !props.length && !node._listeners) return null;
  return (type) =>
    props.includes(type) || node._listeners?.[type]?.length || (el && listensFor(el, type));
}

/** "press" or "hover", if a node has such a handler. */
function handlerOn(node) {
  const has = handlersOn(node);
  return has && (PRESSES.some(has) ? "press" : HOVERS.some(has) ? "hover" : null);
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
    (pointer) => !pointer.silent && !(pointer.touches && !pointer.finds && thing.el),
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

function isGrabbable(thing, holder) {
  const holding = thing.pointers.filter((pointer) => pointer.holds && !pointer.silent);
  if (holding.some((pointer) => pointer.touches && pointer.finds)) return true;
  if (holder) return holding.length > 0 && HOLDS.some((types) => types.every(handlersOn(holder)));
  return holding.some((pointer) => !pointer.cursor);
}

/** Its affordances besides being selectable. */
function handlingOf(thing, holder) {
  const { offer, pointers, feels, node } = thing;
  const traits = {
    close: offer && pointers.length > 0 && pointers.every((pointer) => pointer.touches),
    grabbable: offer && !isBuilding(thing) && isGrabbable(thing, holder),
    socket: thing.isSocket || SOCKET_NAME.test(nameOf(node)) || handlersOn(node)?.("drag-drop"),
    trigger: [...(feels?.values() ?? [])].some(
      ({ part, button }) => part === limbs.head && !button,
    ),
  };
  return Object.keys(traits).filter((name) => traits[name]);
}

/** Give each thing its `owner`, which a press on it goes to, `offer`, `handling` and `pointers`. */
export function appraise() {
  const { things } = scenery;
  const present = things.filter((thing) => thing.present && thing.pieces.length);
  for (const thing of things) {
    thing.since = thing.present ? (thing.since ?? clock.frame) : undefined;
    Object.assign(thing, { owner: thing, offer: null, handling: [], pointers: [] });
  }
  offers.pointers = findPointers(present);
  const listens = listensForButtons();
  for (const thing of present) {
    thing.pointers = offers.pointers.filter((pointer) => pointer.reaches(thing));
    const holder = lineage(thing.node).slice(0, -1).find(handlerOn);
    Object.assign(
      thing,
      holder ? offerByHandler(thing, holder, handlerOn(holder)) : offerByRays(thing, listens),
    );
    if (!thing.pieces.some(({ shape }) => shape.count)) thing.offer = null;
    thing.isListenedTo = holder === thing.node;
    thing.handling = handlingOf(thing, holder);
  }
  for (const thing of present.filter((each) => each.offer)) {
    if (headset.isFlat || isRemote(thing) || isShapedByShader(thing)) thing.offer = "guess";
  }
  if (offers.avoid.length) markAvoided(things);
}

export const hasCast = () => casting.idle.size + casting.pressed.size > 0;
