// Work that the browser does on real time, such as loading and decoding. The virtual clock
// stands still until it is done, so that it ends in the same step of every run.

import { realFrame, realTimeout } from "./clock.js";
import { spy, wrap } from "./hooks.js";

// What takes longer is taken for a stream or a long poll, and is no longer waited for.
const LONGEST_LOAD_MS = 5000;
// React and others put off their work by a message to themselves.
const QUIET_TASKS = 3;

const loading = new Set();
const channel = new MessageChannel();

function track(promise) {
  const end = Promise.resolve(promise)
    .catch(() => {})
    .then(() => loading.delete(end));
  loading.add(end);
}

const eventOf = (target, ...types) =>
  new Promise((resolve) =>
    types.forEach((type) => target.addEventListener(type, resolve, { once: true })),
  );

export function watchLoads() {
  const slow = [
    [window, "fetch", "createImageBitmap"],
    [Response.prototype, "arrayBuffer", "blob", "json", "text"],
    [Blob.prototype, "arrayBuffer", "text"],
    [HTMLImageElement.prototype, "decode"],
    [BaseAudioContext.prototype, "decodeAudioData"],
    [WebAssembly, "compile", "instantiate", "compileStreaming", "instantiateStreaming"],
  ];
  for (const [owner, ...names] of slow) {
    for (const name of names) {
      wrap(owner, name, (call) => {
        const promise = call();
        track(promise);
        // A promise of its own, so that a rejection that the app ignores still counts as unhandled.
        return promise.then((value) => value);
      });
    }
  }
  wrap(XMLHttpRequest.prototype, "send", (call, request) => {
    call();
    if (request.readyState !== XMLHttpRequest.DONE) track(eventOf(request, "loadend"));
  });
  spy(FileReader.prototype, "readAsArrayBuffer", (reader) => track(eventOf(reader, "loadend")));
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  Object.defineProperty(HTMLImageElement.prototype, "src", {
    ...source,
    set(url) {
      if (url && this.loading !== "lazy") track(eventOf(this, "load", "error"));
      source.set.call(this, url);
    },
  });
}

function nextTask() {
  return new Promise((resolve) => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/** Let the browser lay the page out. Some apps start only once they have been told their size. */
export async function layOut() {
  await settle();
  await new Promise((resolve) => realFrame(() => realTimeout(resolve)));
  await settle();
}

export async function settle() {
  let overdue = null;
  for (let quiet = 0; quiet < QUIET_TASKS; quiet++) {
    await nextTask();
    if (!loading.size) continue;
    overdue ??= new Promise((resolve) => realTimeout(() => resolve("overdue"), LONGEST_LOAD_MS));
    if ((await Promise.race([Promise.all(loading), overdue])) === "overdue") {
      return loading.clear();
    }
    quiet = -1;
  }
}
