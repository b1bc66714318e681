// Virtual time. Nothing in the page moves on until `tick` is called.

import { generator, keepUuidsApart } from "./chance.js";
import { beat } from "./signals.js";

export const FRAME_MS = 1000 / 60;
const EPOCH_MS = Date.UTC(2026, 0, 1, 12);
// A loop that waits for the clock to move must end, or it would look like a hang.
const READS_OF_A_STILL_CLOCK = 100_000;
const CREEP_MS = 0.01;
// Browsers hold back timers that set timers, which keeps a chain of them from filling a frame.
const NESTED_DELAY_MS = 4;
const FREE_NESTING = 5;
const IDLE_MS = 8;
const PROMISE_TURNS = 20;

export const clock = { frame: 0, now: 0, reads: 0, nesting: 0, random: null };
export const realTimeout = window.setTimeout.bind(window);
export const realFrame = window.requestAnimationFrame.bind(window);
const timers = new Map();
const frameCallbacks = new Map();
const idleCallbacks = new Map();
let lastHandle = 0;
let soonestNew = Infinity;

function readClock() {
  if (++clock.reads > READS_OF_A_STILL_CLOCK) clock.now += CREEP_MS;
  return clock.now;
}

/** As the HTML standard's steps to initialise a timer. */
function arm(handle, timer, now) {
  const wait = clock.nesting > FREE_NESTING ? Math.max(timer.delay, NESTED_DELAY_MS) : timer.delay;
  timers.set(handle, Object.assign(timer, { due: now + wait, nesting: clock.nesting + 1 }));
  soonestNew = Math.min(soonestNew, timer.due);
  return handle;
}

function schedule(handler, delay, args, repeats) {
  const run =
    typeof handler === "function"
      ? () => handler.apply(window, args)
      : () => window.eval(String(handler));
  return arm(++lastHandle, { run, repeats, delay: Math.max(delay | 0, 0) }, clock.now);
}

export const after = (delay, run) => schedule(run, delay, [], false);

function enqueue(callbacks, callback) {
  if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
  callbacks.set(++lastHandle, callback);
  return lastHandle;
}

/** Its time runs out as it is read, so that a loop which works while there is some ends. */
function idleDeadline() {
  let left = IDLE_MS;
  return { didTimeout: false, timeRemaining: () => Math.max(0, (left -= CREEP_MS)) };
}

export function installClock(seed) {
  clock.random = generator(seed);
  Math.random = () => clock.random();
  keepUuidsApart(() => clock.random);
  performance.now = readClock;
  Object.defineProperty(performance, "timeOrigin", { value: EPOCH_MS });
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
  window.clearTimeout = window.clearInterval = (handle) => void timers.delete(Number(handle));
  window.requestAnimationFrame = (callback) => enqueue(frameCallbacks, callback);
  window.cancelAnimationFrame = (handle) => void frameCallbacks.delete(handle);
  window.requestIdleCallback = (callback) => enqueue(idleCallbacks, callback);
  window.cancelIdleCallback = (handle) => void idleCallbacks.delete(handle);
  AbortSignal.timeout = (delay) => {
    const control = new AbortController();
    const abort = () => control.abort(new DOMException("signal timed out", "TimeoutError"));
    after(delay, abort);
    return control.signal;
  };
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
  if (timer.repeats) arm(handle, timer, timer.due);
  else timers.delete(handle);
  guarded(timer.run);
}

/** Those that are asked for meanwhile wait for the next frame. */
async function runAll(callbacks, argument) {
  for (const [handle, callback] of [...callbacks]) {
    if (!callbacks.delete(handle)) continue;
    guarded(() => callback(argument()));
    await letPromisesRun();
  }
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
    soonestNew = Infinity;
    for (const [handle, timer] of due.sort((a, b) => a[1].due - b[1].due)) {
      if (timer.due > soonestNew) break;
      clock.now = Math.max(clock.now, timer.due);
      clock.nesting = timer.nesting;
      fire(handle);
      await letPromisesRun();
      clock.nesting = 0;
    }
  }
  const frameTime = (clock.now = Math.max(clock.now, end));
  await runAll(frameCallbacks, () => frameTime);
  if (idleCallbacks.size) await runAll(idleCallbacks, idleDeadline);
}
