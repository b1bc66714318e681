// Virtual time and seeded randomness. Nothing in the page moves on until `tick` is called.

import { beat } from "./signals.js";

export const FRAME_MS = 1000 / 60;
const EPOCH_MS = Date.UTC(2026, 0, 1, 12);
// A loop that waits for the clock to move must end, or it would look like a hang.
const READS_OF_A_STILL_CLOCK = 100_000;
const CREEP_MS = 0.01;
// Browsers hold back timers that set timers, which keeps a chain of them from filling a frame.
const NESTED_DELAY_MS = 4;
const PROMISE_TURNS = 20;

export const clock = { frame: 0, now: 0, reads: 0, inTimer: false, random: null };
export const realTimeout = window.setTimeout.bind(window);
export const realFrame = window.requestAnimationFrame.bind(window);
const timers = new Map();
const frameCallbacks = new Map();
let lastHandle = 0;

/** A small counter-based generator: a Weyl sequence through an integer hash. */
export function generator(seed) {
  let state = Math.imul(seed ^ 0x5bd1e995, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

function readClock() {
  if (++clock.reads > READS_OF_A_STILL_CLOCK) clock.now += CREEP_MS;
  return clock.now;
}

function schedule(handler, delay, args, repeats) {
  const wait = Math.max(Number(delay) || 0, clock.inTimer || repeats ? NESTED_DELAY_MS : 0);
  const run = typeof handler === "function" ? () => handler(...args) : () => window.eval(handler);
  timers.set(++lastHandle, { run, due: clock.now + wait, period: repeats ? wait : null });
  return lastHandle;
}

export function installClock(seed) {
  clock.random = generator(seed);
  Math.random = () => clock.random();
  performance.now = readClock;
  const wallClock = () => EPOCH_MS + Math.floor(readClock());
  Date.now = wallClock;
  window.Date = new Proxy(Date, {
    construct: (real, args, kind) =>
      Reflect.construct(real, args.length ? args : [wallClock()], kind),
    apply: (real) => new real(wallClock()).toString(),
  });
  const stamps = new WeakMap();
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      if (!stamps.has(this)) stamps.set(this, clock.now);
      return stamps.get(this);
    },
  });
  window.setTimeout = (handler, delay, ...args) => schedule(handler, delay, args, false);
  window.setInterval = (handler, delay, ...args) => schedule(handler, delay, args, true);
  window.requestIdleCallback = (handler) =>
    schedule(handler, 1, [{ didTimeout: true, timeRemaining: () => 0 }], false);
  window.clearTimeout =
    window.clearInterval =
    window.cancelIdleCallback =
      (handle) => {
        timers.delete(Number(handle));
      };
  window.requestAnimationFrame = (callback) => {
    frameCallbacks.set(++lastHandle, callback);
    return lastHandle;
  };
  window.cancelAnimationFrame = (handle) => void frameCallbacks.delete(handle);
}

/** Run the app's code; what it throws is reported as uncaught, as the browser would. */
export function guarded(run) {
  try {
    run();
  } catch (error) {
    reportError(error);
  }
}

async function letPromisesRun() {
  for (let turn = 0; turn < PROMISE_TURNS; turn++) await null;
}

export const isPending = (handle) => timers.has(handle);

/** Run a timer now, whenever it is due. */
export function fire(handle) {
  const timer = timers.get(handle);
  if (!timer) return;
  if (timer.period === null) timers.delete(handle);
  else timer.due += timer.period;
  guarded(timer.run);
}

/** One frame. It never yields to the browser, so no load can land at a chance moment in it. */
export async function tick() {
  const end = clock.now + FRAME_MS;
  beat();
  clock.frame++;
  clock.reads = 0;
  for (;;) {
    const due = [...timers].filter(([, timer]) => timer.due <= end);
    if (!due.length) break;
    // Those that a timer sets, and the next round of an interval, may be due before the rest.
    let limit = Infinity;
    for (const [handle, timer] of due.sort((a, b) => a[1].due - b[1].due)) {
      if (timer.due >= limit) break;
      limit = Math.min(limit, Math.max(clock.now, timer.due) + NESTED_DELAY_MS);
      clock.now = Math.max(clock.now, timer.due);
      clock.inTimer = true;
      fire(handle);
      await letPromisesRun();
      clock.inTimer = false;
    }
  }
  clock.now = Math.max(clock.now, end);
  for (const handle of [...frameCallbacks.keys()]) {
    const callback = frameCallbacks.get(handle);
    if (frameCallbacks.delete(handle)) guarded(() => callback(clock.now));
  }
  await letPromisesRun();
}
