// The app learns of a failed load only when all other loads are over, and of one at a time. So an
// error that comes then is known to follow from that load.

import { spy } from "./hooks.js";
import { signal } from "./signals.js";

const BAD_REQUEST = 400;

export const failing = { url: "", isDelivering: false };
const held = [];
const requests = new WeakMap();

export const hasFailed = (value) =>
  value instanceof Response && value.type !== "opaque" && statusOf.call(value) >= BAD_REQUEST;
const statusOf = Object.getOwnPropertyDescriptor(Response.prototype, "status").get;

export const addressOf = (request) =>
  URL.parse(request?.url ?? request, document.baseURI)?.href ?? "";

function blame(url) {
  if (url !== failing.url) signal("failing", (failing.url = url));
}

/** With no `url`, the app has yet to look whether the load failed. */
export const holdBack = (url, deliver) => held.push({ url, deliver });

/** Says whether there was one. `wait` lets the app deal with it. */
export async function deliverFailure(wait) {
  if (!held.length) return false;
  const { url, deliver } = held.shift();
  failing.isDelivering = true;
  blame(url);
  deliver();
  await wait();
  failing.isDelivering = false;
  blame("");
  return true;
}

function failedAddress({ target, type }) {
  if (target instanceof XMLHttpRequest) {
    const { readyState, status } = target;
    const isBad = readyState === XMLHttpRequest.DONE && (!status || status >= BAD_REQUEST);
    return isBad && requests.get(target);
  }
  // A page that is being parsed may write the tag of a fallback, which cannot wait.
  const isParsed = target instanceof HTMLScriptElement && document.readyState === "loading";
  return type === "error" && !isParsed && (target.currentSrc || target.src || target.href);
}

/** For the first listener to the end of a load. */
export function holdIfFailed(event) {
  const { target, type, isTrusted } = event;
  if (isTrusted && target.type === "module") signal("module failed");
  const url = isTrusted && failedAddress(event);
  if (!url) return;
  event.stopImmediatePropagation();
  holdBack(String(url), () => target.dispatchEvent(new event.constructor(type, event)));
}

export function watchFailures() {
  spy(XMLHttpRequest.prototype, "open", (request, [, url, isAsync = true]) => {
    requests.set(request, isAsync && addressOf(url));
  });
  spy(XMLHttpRequest.prototype, "abort", (request) => requests.delete(request));
  for (const name of ["ok", "status"]) {
    const { get, ...rest } = Object.getOwnPropertyDescriptor(Response.prototype, name);
    Object.defineProperty(Response.prototype, name, {
      ...rest,
      get() {
        if (failing.isDelivering && hasFailed(this)) blame(this.url);
        return get.call(this);
      },
    });
  }
}
