// The probe: runs before the app's own scripts and offers `window.__playprobe` to the world.

import { watchListeners } from "./aframe.js";
import { spyOnRaycast } from "./casts.js";
import { FRAME_MS, clock, installClock, tick } from "./clock.js";
import { desk, watchDesk } from "./desk.js";
import { effects, watchEffects } from "./effects.js";
import { isEarly, isPresenting, knock, openPage, page, progress, watchEntry } from "./entry.js";
import { bring, carryAlong, grab, grasp, release } from "./grasp.js";
import { aim, aimedPoint, clicked, dropAim, holdAim, isReady, isSafe, takeAim } from "./hands.js";
import { feet, forwardOf, headset, installHeadset, limbs, walkBy, whereIs } from "./headset.js";
import { letGo } from "./holds.js";
import { layOut, settle, watchLoads } from "./loads.js";
import { watchWriting } from "./looks.js";
import { keepLoopAlive } from "./loop.js";
import { watchCapture } from "./mouse.js";
import { offers } from "./offers.js";
import { labels } from "./panels.js";
import { passFrame, picture, setVeil, watchTrouble } from "./picture.js";
import { followLink, raw, rawCommands } from "./raw.js";
import { orBlindly, readScene } from "./reading.js";
import { report } from "./report.js";
import { controls, pressKey, soundOutDesk, steer, teleport, walkByKeys } from "./riding.js";
import { followSession, isInSession } from "./session.js";
import { watchSounds } from "./sounds.js";
import { watchSprites } from "./sprites.js";
import { runStartup, startup } from "./startup.js";
import { secrets } from "./names.js";
import { drawing, hasScene, photograph, stage, watchStage } from "./stage.js";
import { scenery } from "./things.js";
import { FRAMES_IN_A_STEP, bareHands, press, runFrames, soundOut, witnessed } from "./uses.js";
import { lexical, noteBuiltIns } from "./variables.js";
import { add, distance, scale, subtract, transformDirection, unit } from "./vectors.js";

const TELEPORT_METRES = 0.05;

export const game = {
  settings: null,
  isPlaying: false,
  heading: [0, 0, -1],
  ready: false,
  used: new Set(),
  /** The seconds that the last step took beyond its own. */
  overtime: 0,
};

const focus = () =>
  add(whereIs(limbs.head), scale(raw.hold ? forwardOf(limbs.head) : game.heading, 10));

async function walk(stride) {
  if (headset.isFlat) await walkByKeys(stride);
  else walkBy(stride);
}

async function actWithFullHands({ stride, bringTo, drops }) {
  const { id } = grasp;
  if (stride) await walk(stride);
  if (stride) carryAlong(stride);
  if (grasp.pointer.part !== limbs.head) holdAim(focus(), grasp.pointer.part);
  if (bringTo) await bring(bringTo);
  if (drops) await release();
  if (drops) game.used.add(id);
}

async function act({ stride, heading, aimAt, pressOn, holds, steerBy, teleportTo, key }) {
  const label = labels.get(aimAt);
  const target = label?.panel ?? scenery.byId.get(aimAt);
  if (target?.offer && !target.avoided) takeAim(target, label);
  else if (heading || aimAt || key || !game.ready) dropAim();
  if (stride) await walk(stride);
  holdAim(focus());
  if (aim.pointer) await bareHands(Boolean(aim.pointer.bare));
  if (steerBy) await steer(steerBy);
  if (teleportTo) await teleport(teleportTo);
  if (key) await pressKey(key);
  if (pressOn && game.ready && aim.id === pressOn && isSafe()) {
    if (await (holds ? grab(labels.get(pressOn)) : press(focus()))) game.used.add(pressOn);
  }
}

/** The walker needs a scene and, in an app for a headset, a session. */
const canWalk = () => hasScene() && !(headset.hasBeenWorn && headset.isFlat);

async function idle() {
  picture.isFresh = false;
  for (let frame = 0; frame < FRAMES_IN_A_STEP; frame++) {
    followSession();
    await passFrame(false);
  }
}

const commands = {
  /** One step towards play. Says how far the page has come, or null once there. */
  async enter({ fallback, isLinked }) {
    page.fallback = fallback;
    setVeil(true);
    const selectors = isLinked ? [] : game.settings.click;
    if (isEarly() && !stage.renderer) await layOut();
    if (game.startup && !isLinked) runStartup(game.startup);
    game.startup = null;
    const isPage = fallback === "page";
    const isThere = () => !startup.problem && (isPage ? openPage(selectors) : isPresenting());
    for (let frame = 0; frame < FRAMES_IN_A_STEP; frame++) {
      if (isThere()) return null;
      if (!startup.problem && !isPage) knock(selectors);
      await tick();
      await settle();
    }
    return isThere() ? null : progress();
  },

  async warmUp(isLast) {
    game.isPlaying = true;
    if (page.fallback === "page" || !hasScene()) return idle();
    game.heading = headset.gaze ?? unit(transformDirection(headset.rig, [0, 0, -1]));
    readScene();
    holdAim(focus());
    await runFrames(FRAMES_IN_A_STEP);
    if (isLast) await soundOut();
    if (isLast && headset.isFlat) await soundOutDesk(focus());
    await settle();
    effects.clear();
  },

  async step(order) {
    const began = clock.frame;
    game.used.clear();
    if (raw.hold) letGo();
    raw.hold = null;
    knock([]);
    if (!canWalk()) return idle().then(commands.look);
    const expected = add(feet(), order.stride ?? [0, 0, 0]);
    if (order.heading) game.heading = order.heading;
    await (grasp.id ? actWithFullHands(order) : act(order));
    // A gesture may take longer than a step, but always a whole number of them.
    const steps = Math.ceil((clock.frame - began) / FRAMES_IN_A_STEP) || 1;
    await runFrames(began + steps * FRAMES_IN_A_STEP - clock.frame);
    game.overtime = ((steps - 1) * FRAMES_IN_A_STEP * FRAME_MS) / 1000;
    const isUnderWay = order.steerBy || order.teleportTo || (headset.isFlat && order.stride);
    if (!isUnderWay && distance(feet(), expected) > TELEPORT_METRES)
      effects.add("the player was moved");
    for (const thing of clicked()) game.used.add(thing === aim.target ? aim.id : thing.id);
    return commands.look();
  },

  async look() {
    await settle();
    readScene();
    game.ready = isReady();
    game.lookedAt = aimedPoint() ?? grasp.grip ?? (game.used.size ? game.lookedAt : null);
    if (!grasp.id) grasp.grip = null;
    const { overtime } = game;
    game.overtime = 0;
    return {
      ...orBlindly(() => report(game.settings)),
      ready: game.ready ? [aim.id] : [],
      used: [...game.used],
      facing: headset.gaze ?? unit(subtract(aimedPoint() ?? focus(), whereIs(limbs.head))),
      holding: grasp.id,
      controls: controls(),
      gestures: [...witnessed],
      overtime,
    };
  },

  settle,
  setVeil,
  watchVariables: (readers) => void Object.assign(lexical, readers),

  leave() {
    sessionStorage.clear();
    Storage.prototype.setItem = () => {};
    window.name = "";
  },

  /** A JPEG in base64, "" for none, or null where the browser's own picture is the one to take. */
  photograph() {
    const isBare = isInSession() || !page.fallback;
    if (hasScene() && isBare) return photograph(whereIs(limbs.head), game.lookedAt ?? focus());
    if (hasScene()) photograph(whereIs(limbs.head), focus());
    return hasScene() || picture.isFresh || !drawing.usesWebGL ? null : "";
  },
};

export function install(settings) {
  Object.assign(game, { settings, startup: settings.startup });
  raw.settings = settings;
  secrets.push(...settings.secrets);
  offers.avoid = settings.avoid.map((source) => new RegExp(source, "u"));
  offers.range = settings.range;
  installClock(settings.seed);
  watchDesk();
  watchCapture();
  installHeadset();
  watchEntry(settings.flat);
  watchLoads();
  watchEffects(() => game.isPlaying, followLink);
  watchSounds();
  watchWriting();
  watchSprites();
  watchListeners();
  watchStage(spyOnRaycast);
  watchTrouble();
  keepLoopAlive();
  // The probe's own listeners are none of the app's.
  desk.heard.clear();
  noteBuiltIns();
  Object.assign(
    commands,
    rawCommands(() => commands.look()),
  );
  Object.defineProperty(window, "__playprobe", { value: commands });
}
