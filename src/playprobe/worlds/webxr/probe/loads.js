// Work that the browser does on real time, such as loading and decoding. The virtual clock
// stands still until it is done, so that it ends in the same step of every run.

import { after, realFrame, realTimeout } from "./clock.js";
import {
  addressOf,
  deliverFailure,
  failing,
  hasFailed,
  holdBack,
  holdIfFailed,
  watchFailures,
} from "./failures.js";
import { spy, wrap } from "./hooks.js";
import { pollWorkers } from "./workers.js";

// What takes longer is taken for a stream or a long poll, and is no longer waited for.
const LONGEST_LOAD_MS = 5000;
// React and others put off their work by a message to themselves.
const QUIET_TASKS = 3;
// An app may try a failed load again for ever, or always have more work for a worker.
const MOST_FAILURES = 200;
const MOST_POLLS = 20;
const CONTROLLER_MODEL = /^https:\/\/cdn\.aframe\.io\/controllers\/(oculus|meta)\//;
const CONTROLLER_MODEL_MS = 500;

const loading = new Set();
const ends = new WeakMap();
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

/** Wait for the load of a request or an element. */
const trackEnd = (target) =>
  track(new Promise((resolve) => (ends.get(target)?.(), ends.set(target, resolve))));

function onEnd(event) {
  if (event.target === window) return;
  if (event.isTrusted && event.type !== "readystatechange") ends.get(event.target)?.();
  holdIfFailed(event);
}

/** A promise of its own, so that a rejection that the app ignores still counts as unhandled. */
function follow(name, call, self, args) {
  const cause = hasFailed(self) ? self.url : failing.url;
  const promise = call();
  track(promise);
  return new Promise((resolve, reject) => {
    promise.then(
      (value) => {
        if (hasFailed(value)) holdBack("", () => resolve(value));
        else if (hasFailed(self)) holdBack(cause, () => resolve(value));
        else resolve(value);
      },
      (error) => holdBack(name === "fetch" ? addressOf(args[0]) : cause, () => reject(error)),
    );
  });
}

/** A player is in the scene by then, and may press a button before it has come. */
function delayControllerModels() {
  wrap(window, "fetch", (call, _window, [request]) =>
    CONTROLLER_MODEL.test(addressOf(request))
      ? new Promise((resolve) => after(CONTROLLER_MODEL_MS, resolve)).then(call)
      : call(),
  );
}

export function watchLoads() {
  watchFailures();
  const slow = [
    [window, "fetch", "createImageBitmap"],
    [Response.prototype, "arrayBuffer", "blob", "json", "text"],
    [Blob.prototype, "arrayBuffer", "text"],
    [HTMLImageElement.prototype, "decode"],
    [BaseAudioContext.prototype, "decodeAudioData"],
    [WebAssembly, "compile", "instantiate", "compileStreaming", "instantiateStreaming"],
  ];
  for (const [owner, ...names] of slow) {
    for (const name of names) wrap(owner, name, (...given) => follow(name, ...given));
  }
  delayControllerModels();
  addEventListener("error", onEnd, true);
  window.XMLHttpRequest = new Proxy(XMLHttpRequest, {
    construct(...args) {
      const request = Reflect.construct(...args);
      for (const type of ["readystatechange", "load", "error", "loadend"])
        request.addEventListener(type, onEnd);
      return request;
    },
  });
  wrap(XMLHttpRequest.prototype, "send", (call, request) => {
    call();
    if (request.readyState !== XMLHttpRequest.DONE) trackEnd(request);
  });
  spy(FileReader.prototype, "readAsArrayBuffer", (reader) => track(eventOf(reader, "loadend")));
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  Object.defineProperty(HTMLImageElement.prototype, "src", {
    ...source,
    set(url) {
      for (const type of ["load", "error"]) this.addEventListener(type, onEnd, true);
      if (url && this.loading !== "lazy") trackEnd(this);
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

async function beQuiet() {
  for (let task = 0; task < QUIET_TASKS; task++) await nextTask();
}

export async function settle() {
  let overdue = null;
  for (let [failures, polls] = [0, 0]; failures < MOST_FAILURES;) {
    await beQuiet();
    if (polls < MOST_POLLS && pollWorkers().map(track).length) polls++;
    if (loading.size) {
      overdue ??= new Promise((resolve) => realTimeout(() => resolve("overdue"), LONGEST_LOAD_MS));
      if ((await Promise.race([Promise.all(loading), overdue])) !== "overdue") continue;
      loading.clear();
      await deliverFailure(beQuiet);
      return;
    }
    if (!(await deliverFailure(beQuiet))) return;
    failures++;
  }
}
