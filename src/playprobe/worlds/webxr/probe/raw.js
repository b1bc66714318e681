// The commands for raw controls. A long hold takes several calls, so that none looks like a hang.

import { clock } from "./clock.js";
import { desk } from "./desk.js";
import { effects, notes } from "./effects.js";
import { dropAim } from "./hands.js";
import { holding, play, stayClear } from "./holds.js";
import { layOut, settle } from "./loads.js";
import { isAvoided } from "./offers.js";
import { passFrame, picture } from "./picture.js";
import { nameThings, readScene } from "./reading.js";
import { Detail, screen } from "./screen.js";
import { followSession } from "./session.js";
import { isAnyWorkerStirred } from "./workers.js";

const FRAMES_IN_A_CALL = 30;
const PAGE = /(\.(html?|php)|\/[^./]*)$/i;

export const raw = { settings: null, hold: null, frames: null, link: null };

/** Says whether a navigation is one that the hold will end with. */
export function followLink({ destination: { url }, formData, downloadRequest }) {
  const { pathname, search } = new URL(url);
  const isPage = PAGE.test(pathname) && !formData && downloadRequest === null;
  const isOwn = url.startsWith(raw.settings.home) && !isAvoided(pathname + search);
  if (raw.hold && isPage && isOwn) raw.link ??= url;
  return raw.link === url;
}

/** CSS keeps real time, so what it had begun would end in another step of each run. */
async function finishAnimations() {
  const ends = ({ effect, playState, playbackRate }) =>
    playState === "running" && playbackRate && effect?.getComputedTiming().endTime < Infinity;
  const running = document.getAnimations().filter(ends);
  for (const animation of running) animation.finish();
  if (running.length && ["transitionend", "animationend"].some((type) => desk.heard.has(type)))
    await layOut();
}

/** `look` gives the entities. */
export function rawCommands(look) {
  const commands = {
    /** The report at the end of the hold, or null if there is more to play. */
    hold(order) {
      dropAim();
      picture.isFresh = false;
      const frames = play(order, raw.settings.click);
      Object.assign(raw, { hold: order, frames, began: clock.frame });
      return commands.carryOn();
    },

    async carryOn() {
      const { ticks, rest, detail, hashes } = raw.hold;
      const wantsHash = detail >= Detail.SCREEN && (hashes || picture.hasWasm);
      for (let frame = 0; frame < FRAMES_IN_A_CALL; frame++) {
        followSession();
        if (raw.link || raw.frames.next().done) return commands.finish();
        stayClear();
        await passFrame(wantsHash && clock.frame + 1 - raw.began >= ticks + rest);
        // Physics that runs in a worker makes one step for each answer.
        if (isAnyWorkerStirred()) await settle();
      }
      await settle();
      return null;
    },

    async finish() {
      await settle();
      await finishAnimations();
      const frames = clock.frame - raw.began;
      const used = [...holding.used].map(({ id }) => id);
      const { link } = raw;
      raw.link = null;
      return { ...(await commands.view(raw.hold)), frames, used, link };
    },

    async view({ detail, at, watching }) {
      followSession();
      const entities = detail === Detail.ENTITIES ? await look() : { notes: [...notes] };
      // Names go by the order in which things turn up, so no hold may skip this.
      if (detail < Detail.SCREEN) nameThings();
      if (detail === Detail.SCREEN) readScene();
      effects.clear();
      notes.clear();
      return { ...entities, screen: screen(detail, watching || at) };
    },
  };
  return commands;
}
