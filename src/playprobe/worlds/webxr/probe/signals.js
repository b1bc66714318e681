// Tells the Python side of things as they happen, in order with the page's own errors.

const debug = console.debug.bind(console);
const realNow = performance.now.bind(performance);
const BEAT_MS = 200;
// Methods of WebXR modules that real headsets have and IWER lacks.
const LACKING =
  /^(requestLightProbe|getLightEstimate|get(Camera|Sub|ViewSub)Image|getReflectionCubeMap|getTrackedImageScores|getImageTrackingResults|create(Projection|Quad|Cylinder|Equirect|Cube)Layer)$/;

let lastBeat = 0;

export const signal = (what, detail = "") => debug(`playprobe:${what}`, detail);

/** Says that time goes into many frames or into the probe, so that it is not taken for a hang. */
export function beat() {
  if (realNow() - lastBeat < BEAT_MS) return;
  lastBeat = realNow();
  signal("beat");
}

/** It overhears the look-up, and adds nothing that a test for the feature would find. */
function watchGaps({ prototype }) {
  const told = new Set();
  const get = (target, name, receiver) => {
    if (typeof name === "string" && LACKING.test(name) && !told.has(name)) {
      told.add(name);
      signal("lacks", name);
    }
    return Reflect.get(target, name, receiver);
  };
  const above = Object.create(Object.getPrototypeOf(prototype));
  Object.setPrototypeOf(prototype, new Proxy(above, { get }));
}

/** An app's own handler of errors can keep them from the console. Its code broke off all the same. */
function watchSilencing(event) {
  const error = event.error ?? event.reason;
  if (!(error instanceof Error)) return;
  const isSlip = [TypeError, ReferenceError, RangeError].some((kind) => error instanceof kind);
  const what = isSlip ? "silenced" : "handled";
  requestAnimationFrame(() => event.defaultPrevented && signal(what, String(error.stack)));
}

/** An error that a promise's handler gets has cut some code short, which coverage must know. */
function watchRejections() {
  const { then } = Promise.prototype;
  const told = new WeakSet();
  const telling = (handler) => (error) => {
    if (!(error instanceof Error)) signal("handled");
    else if (!told.has(error)) {
      told.add(error);
      signal("handled", `${error instanceof DOMException ? "DOMException " : ""}${error.stack}`);
    }
    return handler(error);
  };
  Promise.prototype.then = function (onValue, onError) {
    return then.call(this, onValue, typeof onError === "function" ? telling(onError) : onError);
  };
}

export function install() {
  watchRejections();
  for (const kind of [XRSession, XRFrame, XRWebGLBinding]) watchGaps(kind);
  for (const type of ["error", "unhandledrejection"]) addEventListener(type, watchSilencing);
}
