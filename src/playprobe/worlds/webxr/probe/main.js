// The probe: runs before the app's own scripts and offers `window.__playprobe` to the world.

import { aframeScene, watchListeners } from "./aframe.js";
import { casting, spyOnRaycast } from "./casts.js";
import { installClock, tick } from "./clock.js";
import { effects, watchEffects } from "./effects.js";
import { isEarly, isPresenting, knock, progress } from "./entry.js";
import {
  aim,
  aimedPoint,
  buttonDown,
  buttonUp,
  clicked,
  dropAim,
  followTarget,
  holdAim,
  isReady,
  isSafe,
  park,
  reached,
  takeAim,
} from "./hands.js";
import { feet, headset, installHeadset, limbs, walkBy, whereIs } from "./headset.js";
import { layOut, settle, watchLoads } from "./loads.js";
import { finishOf, watchWriting } from "./looks.js";
import { appraise, gestures, hasCast, offers } from "./offers.js";
import { labels, readPanels } from "./panels.js";
import { report } from "./report.js";
import { photograph, stage, watchStage } from "./stage.js";
import { scenery, survey } from "./things.js";
import { add, distance, scale, subtract, transformDirection, unit } from "./vectors.js";

const FRAMES_IN_A_STEP = 6;
const FRAMES_HELD = 3;
const TELEPORT_METRES = 0.05;

export const game = {
  settings: null,
  isPlaying: false,
  heading: [0, 0, -1],
  ready: false,
  used: new Set(),
};

const focus = () => add(whereIs(limbs.head), scale(game.heading, 10));

async function runFrames(count) {
  for (let frame = 0; frame < count; frame++) {
    followTarget();
    await tick();
  }
}

function readScene() {
  survey(spyOnRaycast);
  appraise();
  readPanels();
}

async function work(pointer, whileHeld = () => {}) {
  buttonDown(pointer);
  await runFrames(FRAMES_HELD);
  whileHeld();
  buttonUp(pointer);
  await runFrames(FRAMES_IN_A_STEP - FRAMES_HELD);
  casting.button = null;
}

async function press() {
  const { target, pointer } = aim;
  // What is picked up and put down again looks untouched by the end of the step.
  const state = () => `${target.node.parent?.id} ${target.el?.states} ${finishOf(target)}`;
  const before = state();
  await work(pointer, () => {
    if (state() !== before) effects.add(`${target.id} answered while held`);
    if (pointer.button !== "fuse") return;
    // A fuse lights again only once the gaze has been away.
    dropAim();
    holdAim(focus());
  });
  if (reached(target, pointer)) game.used.add(aim.id);
}

/** An app that casts its ray only on a press shows what it tests only when pressed: at nothing. */
async function soundOut() {
  // An app that listens for nothing may still poll the gamepads.
  const buttons = gestures().length ? gestures() : ["trigger"];
  const hands = buttons.flatMap((button) =>
    [limbs.right, limbs.left].map((part) => ({ part, button })),
  );
  for (const pointer of [...hands, { part: limbs.head, button: "mouse" }]) {
    if (pointer.button !== hands[0]?.button && hasCast()) break;
    if (!Object.values(limbs).map(park).every(Boolean)) return;
    await runFrames(FRAMES_HELD);
    await work(pointer);
  }
  // The second time shows whether it keeps its list.
  const [first] = [...casting.pressed.values()].flat();
  if (first) await work(first);
}

const commands = {
  /** One step towards an immersive session. Says how far the page has come, or null once there. */
  async enter() {
    if (isEarly() && !stage.renderer) await layOut();
    for (let frame = 0; frame < FRAMES_IN_A_STEP && !isPresenting(); frame++) {
      knock(game.settings.click);
      await tick();
      await settle();
    }
    return isPresenting() ? null : progress();
  },

  async warmUp(isLast) {
    game.isPlaying = true;
    game.heading = unit(transformDirection(headset.rig, [0, 0, -1]));
    readScene();
    holdAim(focus());
    await runFrames(FRAMES_IN_A_STEP);
    if (isLast && !aframeScene() && !hasCast()) await soundOut();
    await settle();
    effects.clear();
  },

  async step({ stride, heading, aimAt, pressOn }) {
    game.used.clear();
    if (!headset.device.activeSession) knock([]);
    const expected = add(feet(), stride ?? [0, 0, 0]);
    if (stride) walkBy(stride);
    if (heading) game.heading = heading;
    const label = labels.get(aimAt);
    const target = label?.panel ?? scenery.byId.get(aimAt);
    if (target?.offer && !target.avoided) takeAim(target, label);
    else if (heading || aimAt || !game.ready) dropAim();
    holdAim(focus());
    if (pressOn && game.ready && aim.id === pressOn && isSafe()) await press();
    else await runFrames(FRAMES_IN_A_STEP);
    if (distance(feet(), expected) > TELEPORT_METRES) effects.add("the player was moved");
    for (const thing of clicked()) game.used.add(thing === aim.target ? aim.id : thing.id);
    return commands.look();
  },

  async look() {
    await settle();
    readScene();
    if (scenery.things.length > game.settings.mostThings) return { crowd: scenery.things.length };
    game.ready = isReady();
    game.lookedAt = aimedPoint() ?? (game.used.size ? game.lookedAt : null);
    return {
      ...report(game.settings),
      ready: game.ready ? [aim.id] : [],
      used: [...game.used],
      facing: unit(subtract(aimedPoint() ?? focus(), whereIs(limbs.head))),
    };
  },

  settle,

  leave() {
    sessionStorage.clear();
    Storage.prototype.setItem = () => {};
    window.name = "";
  },

  photograph: () => photograph(whereIs(limbs.head), game.lookedAt ?? focus()),
};

export function install(settings) {
  game.settings = settings;
  offers.avoid = settings.avoid.map((source) => new RegExp(source, "u"));
  offers.range = settings.range;
  installClock(settings.seed);
  installHeadset();
  watchLoads();
  watchEffects(() => game.isPlaying);
  watchWriting();
  watchListeners();
  watchStage(spyOnRaycast);
  Object.defineProperty(window, "__playprobe", { value: commands });
}
