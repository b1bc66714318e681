// Keeps the app's render loop going after an uncaught error, which would end the test of all else.

import { notes } from "./effects.js";
import { wrap } from "./hooks.js";
import { stage } from "./stage.js";

const FROZEN =
  "An uncaught error stops the app's render loop, so it would freeze there. " +
  "Playprobe started the loop again.";

function revive(owner) {
  let requests = 0;
  let renderLoop = null;
  wrap(owner, "requestAnimationFrame", (call, self, args) => {
    const [callback] = args;
    requests++;
    args[0] = (...given) => {
      const before = { requests, shownAt: stage.shownAt };
      try {
        callback(...given);
      } catch (error) {
        // By its text, since a loop may make a new function for each frame.
        if (requests === before.requests && String(callback) === String(renderLoop)) {
          notes.add(FROZEN);
          owner.requestAnimationFrame.call(self, callback);
        }
        throw error;
      }
      if (stage.shownAt > before.shownAt) renderLoop = callback;
    };
    return call();
  });
}

export function keepLoopAlive() {
  revive(XRSession.prototype);
  revive(window);
}
