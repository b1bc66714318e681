// Works out the ways in which the app lets a player use things.
//
// A pointer is a limb to aim and a button to work: "trigger", "squeeze", "pinch", "mouse", "fuse",
// "dwell", a key's code, or null for none. One that `touches` goes to the thing, where the others
// send a ray. `bare` is for a tracked hand in place of a controller, and `holds` says that keeping
// the button down may matter.

import {
  PRESSES,
  aframeScene,
  cursorPointers,
  grabbingHands,
  listensFor,
  trackedHands,
} from "./aframe.js";
import { castsBy } from "./casts.js";
import { desk, hearsDrags } from "./desk.js";
import { headset, limbs } from "./headset.js";
import { cached, lineage } from "./hooks.js";
import { stage } from "./stage.js";
import { longestSide } from "./vectors.js";

const BUILDING_METRES = 3.5;
const EVENTS = { trigger: "select", squeeze: "squeeze", pinch: "pinch" };
export const KEYS_TO_USE = ["KeyE", "KeyF"];
// A gaze cursor also answers to the controllers' triggers, so it goes first and they point away.
const PREFERENCE = [
  /^ray head (trigger|fuse)/,
  /^ray right trigger/,
  /^ray left trigger/,
  /^ray (right|left) squeeze/,
  /^ray/,
  /^touch right (trigger|squeeze)/,
  /^touch left (trigger|squeeze)/,
  /^touch right null/,
  /^touch right/,
  /^touch/,
];

export const isBuilding = (thing) => longestSide(thing.box) > BUILDING_METRES;
export const nameOfPointer = ({ touches, part, button, bare }) =>
  `${touches ? "touch" : "ray"} ${part.name} ${button}${bare ? " bare" : ""}`;

/** three.js itself listens to the session for each event once. */
const isHeard = (type) =>
  [...stage.grips].some((grip) => grip._listeners?.[type]?.length) ||
  Boolean(headset.device.activeSession?.[`on${type}`]) ||
  headset.listeners.filter((each) => each === type).length > 1;

const hears = (button) => ["", "start", "end"].some((end) => isHeard(EVENTS[button] + end));

/** The controller's buttons that a three.js app listens for or polls. */
export const heededButtons = () =>
  ["trigger", "squeeze"].filter(
    (button) => hears(button) || (isDeaf() && headset.polled.has(button)),
  );

const isDeaf = () => !hears("trigger") && !hears("squeeze");
/** As the model of a controller does, to move its buttons. */
const pollsEverything = () =>
  ["trigger", "squeeze", "thumbstick", "a-button", "b-button"].every((button) =>
    headset.polled.has(button),
  );
export const listensForButtons = () => !isDeaf();

export const tracksHands = () =>
  Boolean(headset.device.activeSession?.enabledFeatures.includes("hand-tracking"));
export const showsHands = () => tracksHands() && [...stage.grips].some((grip) => grip.joints);

function mayHold({ button, part }) {
  if (button === "mouse") return headset.isFlat && hearsDrags();
  if (!EVENTS[button] || (part === limbs.head && isDeaf())) return false;
  if (button === "squeeze" || !(hears(button) || hears("trigger"))) return true;
  const types = button === "pinch" ? ["pinch", "select"] : ["select"];
  return types.some((type) => isHeard(`${type}start`) && isHeard(`${type}end`));
}

/** The button that goes with a ray that is cast all the time. */
function buttonToHover(part, bare, buttons) {
  if (headset.isFlat) return "mouse";
  if (bare) return "pinch";
  return buttons[0] ?? (part === limbs.head ? "dwell" : "trigger");
}

function castPointers(cursors, buttons) {
  const theirs = new Set(cursors.map((pointer) => pointer.raycaster.raycaster));
  const key = headset.isFlat ? KEYS_TO_USE.find((code) => desk.named.has(code)) : undefined;
  const pointers = new Map();
  for (const part of Object.values(limbs)) {
    for (const cast of castsBy(part).filter(({ raycaster }) => !theirs.has(raycaster))) {
      const { bare } = cast;
      const pointer = { part, bare, button: cast.button ?? buttonToHover(part, bare, buttons) };
      const known = cached(pointers, nameOfPointer(pointer), () => ({ ...pointer, casts: [] }));
      known.casts.push(cast);
      // Which of the two acts on what the view rests on cannot be told.
      if (!cast.button) known.key = key;
    }
  }
  // A press that was made to sound the app out overhears the rays that it casts anyway.
  const hovers = (part, bare) => castsBy(part).some((cast) => !cast.button && cast.bare === bare);
  const isMeant = ({ part, bare, button }) =>
    !hovers(part, bare) || [buttonToHover(part, bare, buttons), ...buttons].includes(button);
  return [...pointers.values()].filter(isMeant);
}

function isMeantFeel({ part, button, bare }, buttons) {
  if (part === limbs.head) return desk.named.has(button) || Boolean(button && desk.takesAnyKey);
  return !button || (bare ? hears("pinch") || buttons.length > 0 : buttons.includes(button));
}

function feelPointers(present, buttons) {
  const feels = new Map(present.flatMap((thing) => [...(thing.feels ?? [])]));
  return [...feels]
    .filter(([, feel]) => isMeantFeel(feel, buttons))
    .map(([name, feel]) => ({ ...feel, touches: true, finds: (thing) => thing.feels?.has(name) }));
}

/** An app that heeds a button and tests nothing that can be overheard may go by where the hand is. */
function blindPointers(known, buttons) {
  const blind = (button, bare = false) => ({ part: limbs.right, button, bare, touches: true });
  const isKnown = (button) => known.some((pointer) => pointer.button === button);
  if (aframeScene()) return known.length ? [] : [blind("squeeze")];
  const isPolledForUse = !known.length && !stage.adapter && !pollsEverything();
  const ofControllers =
    isDeaf() && !isPolledForUse ? [] : buttons.filter((button) => !isKnown(button));
  const pinches = tracksHands() && hears("pinch") && !isKnown("pinch");
  const pokes = showsHands() && !known.length && !ofControllers.length && !pinches;
  return [
    ...ofControllers.map((button) => blind(button)),
    ...(pinches ? [blind("pinch", true)] : []),
    ...(pokes ? [blind(null, true)] : []),
  ];
}

export function findPointers(present) {
  const [cursors, buttons] = [cursorPointers(), heededButtons()];
  const touching = aframeScene()
    ? [...grabbingHands(), ...trackedHands()]
    : feelPointers(present, buttons);
  const known = [...cursors, ...castPointers(cursors, buttons), ...touching];
  const rank = (pointer) => PREFERENCE.findIndex((kind) => kind.test(nameOfPointer(pointer)));
  return [...known, ...blindPointers(known, buttons)]
    .sort((a, b) => rank(a) - rank(b))
    .map((pointer) => sizeUp({ holds: mayHold(pointer), ...pointer }, present));
}

/** Adds `reaches(thing)`, and `vague` where the pointer tests more than what is meant for use. */
function sizeUp(pointer, present) {
  if (pointer.touches) {
    const reaches = (thing) => !isBuilding(thing) && (pointer.finds?.(thing) ?? !pointer.finds);
    return Object.assign(pointer, { reaches, vague: true });
  }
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
    reached.length === present.length ||
    reached.some(isBuilding) ||
    pointer.button === "dwell" ||
    Boolean(aframeScene());
  const singlesOut = (thing) =>
    (wasTested(thing) || lists.length > 0) && !tested(thing.node.parent);
  return Object.assign(pointer, {
    reaches,
    vague,
    singlesOut,
    everything: reached.length === present.length,
  });
}
