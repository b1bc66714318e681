// Reads the scene, where the page has one that can be read.

import { spyOnRaycast } from "./casts.js";
import { readFeels } from "./feels.js";
import { noticeGrasp } from "./grasp.js";
import { appraise } from "./offers.js";
import { readPanels } from "./panels.js";
import { stage } from "./stage.js";
import { survey } from "./things.js";

/** Enough to give new things their names. */
export function nameThings() {
  if (stage.scene) survey(spyOnRaycast);
}

export function readScene() {
  if (!stage.scene) return;
  nameThings();
  readFeels();
  noticeGrasp();
  appraise();
  readPanels();
}
