// What a player with raw controls is told, in the form that the Python side reads.

import { anglesOf, desk, noticeHandlers } from "./desk.js";
import { feet, forwardOf, headset, limbs, whereIs } from "./headset.js";
import { holding } from "./holds.js";
import { writingOnCanvas } from "./looks.js";
import { secrets, without } from "./names.js";
import { picture } from "./picture.js";
import { controls } from "./riding.js";
import { buttonsOfHands, isInSession, possibleEvents } from "./session.js";
import { hasScene } from "./stage.js";
import { listThings, positionOf } from "./targets.js";
import { scenery } from "./things.js";
import { changedVariables } from "./variables.js";
import { listWidgets, unplayedFrame } from "./widgets.js";

export const Detail = { NONE: 0, POSE: 1, SCREEN: 2, ENTITIES: 3 };
const MOST_TEXTS = 40;
const LONGEST_TEXT = 80;

const hears = (...types) => types.some((type) => desk.heard.has(type));

function pointerControls() {
  const hearsButtons = hears("contextmenu", "auxclick", "mousedown", "pointerdown");
  return [
    "mouse:left",
    ...(hearsButtons ? ["mouse:right"] : []),
    ...(hears("wheel") ? ["mouse:wheel_up", "mouse:wheel_down"] : []),
    ...(hears("touchstart", "touchend") ? ["touch"] : []),
  ];
}

/** Only where the app itself moves the player is the place a sign of progress. */
function poseOfPlayer() {
  if (!hasScene() || (isInSession() ? !controls().steers : headset.hasBeenWorn)) return null;
  const [yaw, pitch] = anglesOf(forwardOf(limbs.head));
  const pose = { position: feet(), eye: whereIs(limbs.head), view: yaw + Math.PI / 2, pitch };
  return Object.values(pose).flat().every(Number.isFinite) ? pose : null;
}

function texts() {
  const canvases = isInSession() ? [] : [...document.querySelectorAll("canvas")];
  const all = [
    ...(isInSession() ? [] : (document.body?.innerText.split("\n") ?? [])),
    ...canvases.flatMap((canvas) => [...writingOnCanvas(canvas).keys()]),
    ...scenery.things.filter((thing) => thing.present).map((thing) => thing.text),
  ];
  const lines = all.map((text) =>
    without(secrets, text).trim().slice(0, LONGEST_TEXT).toWellFormed(),
  );
  return [...new Set(lines)].filter(Boolean).slice(0, MOST_TEXTS);
}

/** From `Detail.SCREEN` on, the scene must have been read. */
export function screen(detail, watching) {
  noticeHandlers();
  const isWorn = isInSession();
  const basics = {
    controls: isWorn ? buttonsOfHands() : pointerControls(),
    keys: hears("keydown", "keyup", "keypress") ? [...desk.named] : null,
    headset: headset.hasBeenWorn ? { isWorn, events: possibleEvents() } : null,
    missed: holding.missed,
    scene: location.pathname + (headset.hasBeenWorn && !isWorn ? " outside XR" : ""),
  };
  if (detail === Detail.NONE) return basics;
  Object.assign(basics, { pose: poseOfPlayer(), focus: watching ? positionOf(watching) : null });
  if (detail === Detail.POSE) return basics;
  return {
    ...basics,
    widgets: isWorn ? [] : listWidgets(),
    frame: isWorn ? null : unplayedFrame(),
    things: hasScene() ? listThings() : [],
    texts: texts(),
    variables: changedVariables(),
    picture: picture.hash,
  };
}
