// Finds out, while an app starts, whether it is meant for a real room.

import { spy } from "../hooks.js";

const ROOM_FEATURES = [
  "hit-test",
  "anchors",
  "plane-detection",
  "mesh-detection",
  "depth-sensing",
  "dom-overlay",
];

/** An app for phones may require it, and must get as far as asking for a room. */
export function allowOverlay() {
  IWER.metaQuest3.supportedFeatures.push("dom-overlay");
  Object.defineProperty(XRSession.prototype, "domOverlayState", {
    get() {
      return this.enabledFeatures.includes("dom-overlay") ? { type: "screen" } : null;
    },
  });
}

export function install() {
  let features = [];
  let testsHits = false;
  spy(navigator.xr, "requestSession", (_system, [mode, options]) => {
    if (mode !== "immersive-ar") return;
    features = [...(options?.requiredFeatures ?? []), ...(options?.optionalFeatures ?? [])];
    testsHits ||= Boolean(options?.requiredFeatures?.includes("hit-test"));
  });
  for (const name of ["requestHitTestSource", "requestHitTestSourceForTransientInput"]) {
    spy(XRSession.prototype, name, () => (testsHits = true));
  }
  allowOverlay();
  const commands = window.__playprobe;
  const { look } = commands;
  commands.look = async () => {
    const report = await look();
    // Frameworks ask for every feature, also for an app that is played with controllers.
    const isForHands = !testsHits && report.changed?.some((record) => record.offer);
    const room = features.some((feature) => ROOM_FEATURES.includes(feature)) && !isForHands;
    return { ...report, wishes: { room, mesh: features.includes("mesh-detection") } };
  };
}
