// Reads the scene, where the page has one that can be read.

import { spyOnRaycast } from "./casts.js";
import { notes } from "./effects.js";
import { readFeels } from "./feels.js";
import { noticeGrasp } from "./grasp.js";
import { appraise, offers } from "./offers.js";
import { readPanels } from "./panels.js";
import { stage } from "./stage.js";
import { survey } from "./things.js";

/** A scene that cannot be read is played as one that is not there. */
export function orBlindly(read) {
  try {
    return read();
  } catch (error) {
    // What is to be avoided could no longer be told.
    if (stage.isBlind || offers.avoid.length) throw error;
    notes.add(`The scene could not be read (${error?.message}), so it is played without.`);
    stage.isBlind = true;
    survey();
    return read();
  }
}

/** Enough to give new things their names. */
export function nameThings() {
  if (stage.scene) orBlindly(() => survey(spyOnRaycast));
}

export function readScene() {
  if (!stage.scene) return;
  nameThings();
  orBlindly(() => {
    if (!stage.isBlind) readFeels();
    noticeGrasp();
    appraise();
    readPanels();
  });
}
