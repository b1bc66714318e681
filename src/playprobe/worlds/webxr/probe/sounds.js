// Media keeps real time, so on the virtual clock a sound is often stopped before it has begun.

import { clock } from "./clock.js";
import { spy, wrap } from "./hooks.js";

const stoppedAt = new WeakMap();

/** The browser then rejects `play()`. A player would meet that only within one frame. */
export function watchSounds() {
  for (const name of ["pause", "load"])
    spy(HTMLMediaElement.prototype, name, (media) => stoppedAt.set(media, clock.frame));
  wrap(HTMLMediaElement.prototype, "play", (call, media) => {
    const began = clock.frame;
    stoppedAt.delete(media);
    return call().catch((error) => {
      if (error.name !== "AbortError" || stoppedAt.get(media) === began) throw error;
    });
  });
}
