// Presses along many rays, for a page whose scene cannot be read.

import { tick } from "./clock.js";
import { limbs, pose, setButton } from "./headset.js";
import { spy } from "./hooks.js";
import { settle } from "./loads.js";
import { heededButtons } from "./pointers.js";
import { keepPicture } from "./stage.js";
import { facing } from "./vectors.js";

const mishaps = { count: 0, isWatched: false };

function watchMishaps() {
  const notice = () => void mishaps.count++;
  for (const type of ["error", "unhandledrejection"]) addEventListener(type, notice);
  spy(console, "error", notice);
  mishaps.isWatched = true;
}

/**
 * Says whether there was an error. Each ray takes three frames, since some apps press on what the
 * last frame's ray hit.
 */
export async function castRays(directions) {
  if (!mishaps.isWatched) watchMishaps();
  const buttons = new Set(["trigger", ...heededButtons()]);
  const atFirst = mishaps.count;
  for (const direction of directions) {
    const before = mishaps.count;
    // From where the head was at the start, so that a ray is the same in every replay.
    for (const part of Object.values(limbs)) pose(part, facing(direction), limbs.head.offset);
    await tick();
    for (const value of [1, 0]) {
      for (const button of buttons) setButton(limbs.right, button, value);
      await tick();
    }
    if (before === atFirst && mishaps.count > before) await keepPicture();
  }
  await settle();
  return mishaps.count > atFirst;
}
