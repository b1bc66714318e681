// Finds out, while an app starts, whether it is meant for a real room.

import { headset } from "../headset.js";
import { spy } from "../hooks.js";
import { listensForButtons } from "../pointers.js";
import { stage } from "../stage.js";
import { add, scale } from "../vectors.js";
import { allowOverlay } from "./phone.js";
import { supplyHitTests } from "./senses.js";

const FARTHEST_HIT = 10;
const ROOM_FEATURES = [
  "hit-test",
  "anchors",
  "plane-detection",
  "mesh-detection",
  "depth-sensing",
  "dom-overlay",
];

export const fitsARoom = () =>
  headset.device.activeSession?.[IWER.P_SESSION].mode === "immersive-ar" &&
  Boolean(stage.scene?.isScene && !stage.adapter && !stage.isBlind);

const BARE_FLOOR = {
  hit(origin, direction) {
    const t = -origin[1] / direction[1];
    const isAhead = t > 0 && t < FARTHEST_HIT;
    return isAhead ? { t, point: add(origin, scale(direction, t)), normal: [0, 1, 0] } : null;
  },
};

export function install({ hasBareFloor }) {
  if (hasBareFloor) supplyHitTests(BARE_FLOOR);
  let features = [];
  let testsHits = false;
  let testsTouches = false;
  spy(navigator.xr, "requestSession", (_system, [mode, options]) => {
    if (mode !== "immersive-ar") return;
    features = [...(options?.requiredFeatures ?? []), ...(options?.optionalFeatures ?? [])];
    testsHits ||= Boolean(options?.requiredFeatures?.includes("hit-test"));
  });
  for (const name of ["requestHitTestSource", "requestHitTestSourceForTransientInput"]) {
    spy(XRSession.prototype, name, () => (testsHits = true));
  }
  allowOverlay();
  spy(XRSession.prototype, "requestHitTestSourceForTransientInput", () => (testsTouches = true));
  const commands = window.__playprobe;
  const { look } = commands;
  commands.look = async () => {
    const report = await look();
    // Frameworks ask for every feature, also for an app that is played with controllers.
    const isForHands = !testsHits && report.changed?.some((record) => record.offer);
    const fits = fitsARoom();
    const room = fits && !isForHands && features.some((each) => ROOM_FEATURES.includes(each));
    const mesh = features.includes("mesh-detection");
    const taps = testsTouches || listensForButtons();
    return { ...report, wishes: { fits, room, mesh, hits: testsHits, taps } };
  };
}
