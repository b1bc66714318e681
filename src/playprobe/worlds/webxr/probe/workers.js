// Keeps workers in step with the virtual clock. Their side is in_worker.js.

import { clock } from "./clock.js";
import { spy, wrap } from "./hooks.js";
import { signal } from "./signals.js";

// The Python side puts the prelude before a script whose address ends so.
const MARK = "#playprobe";

const workers = new Map();
const blobs = new Map();

function withPrelude(address, prelude) {
  const url = URL.parse(address, document.baseURI);
  if (url?.protocol.startsWith("http")) return url.hash ? null : url.href + MARK;
  const blob = blobs.get(url?.href);
  return blob && URL.createObjectURL(new Blob([prelude, blob], { type: "text/javascript" }));
}

function adopt(worker) {
  const state = { port: null, sent: 0, isStirred: true, due: Infinity, answer: null };
  workers.set(worker, state);
  worker.addEventListener("message", (event) => {
    const word = event.data?.__playprobe;
    if (!word) return;
    event.stopImmediatePropagation();
    if (word.signal) return signal(word.signal, word.text);
    if (word.isGone) workers.delete(worker);
    if (word.port) Object.assign(state, { port: word.port, isStirred: true });
    state.due = word.due ?? Infinity;
    state.answer?.();
  });
  worker.addEventListener("error", () => state.port || drop(worker));
  return worker;
}

function drop(worker) {
  workers.get(worker)?.answer?.();
  workers.delete(worker);
}

export const isAnyWorkerStirred = () => [...workers.values()].some((state) => state.isStirred);

/** Ask each worker that may have work to say when it is idle. Gives a promise for each. */
export function pollWorkers() {
  const isBusy = (state) => !state.answer && (state.isStirred || state.due <= clock.now);
  return [...workers.values()].filter(isBusy).map(async (state) => {
    state.isStirred = false;
    state.port?.postMessage({ now: clock.now, sent: state.sent });
    await new Promise((resolve) => (state.answer = resolve));
    state.answer = null;
  });
}

export function install({ workerPrelude }) {
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    if (blob instanceof Blob) blobs.set(url, blob);
    return url;
  };
  URL.revokeObjectURL = (url) => (blobs.delete(url), revokeObjectURL(url));
  window.Worker = new Proxy(Worker, {
    construct(kind, [address, ...rest], subclass) {
      const url = withPrelude(address, workerPrelude);
      const worker = Reflect.construct(kind, [url || address, ...rest], subclass);
      return url ? adopt(worker) : worker;
    },
  });
  wrap(Worker.prototype, "postMessage", (call, worker) => {
    call();
    const state = workers.get(worker);
    if (state) Object.assign(state, { sent: state.sent + 1, isStirred: true });
  });
  spy(Worker.prototype, "terminate", drop);
}
