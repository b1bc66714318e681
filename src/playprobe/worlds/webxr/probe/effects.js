// What an app does that no entity shows, and the guard that keeps the player on the page.

import { spy } from "./hooks.js";

export const effects = new Set();
export const notes = new Set();

function describeNode(node) {
  const element = node instanceof Element ? node : node.parentElement;
  const named = element?.closest("[id]:not(body)");
  return named ? `#${named.id}` : (element?.localName ?? "document");
}

function noticeMutation({ target, type, attributeName }) {
  // A-Frame's entities are read from the scene, and its cursor restyles the canvas on hover.
  if (target.isNode || (target instanceof HTMLCanvasElement && type === "attributes")) return;
  effects.add(
    `the page changed at ${describeNode(target)}${attributeName ? `[${attributeName}]` : ""}`,
  );
}

function refuseToOpen(url) {
  const { origin, pathname, protocol } = new URL(url ?? "", location.href);
  const page =
    origin === location.origin ? pathname : origin === "null" ? protocol : origin + pathname;
  effects.add(`opened ${page}`);
  notes.add(`The app tried to open ${page}. Playprobe stayed on the page under test.`);
}

/** `follows(event)` says whether a navigation that is called off will be made later. */
export function watchEffects(isPlaying, follows) {
  const doings = [
    ["a sound", HTMLMediaElement.prototype, "play", "pause"],
    ["a sound", AudioScheduledSourceNode.prototype, "start", "stop"],
    ["a sound", AudioBufferSourceNode.prototype, "start"],
    ["a sound", AudioParam.prototype, "setValueAtTime", "setTargetAtTime"],
    ["speech", window.SpeechSynthesis?.prototype, "speak"],
    ["a message", WebSocket.prototype, "send"],
    ["a message", window.RTCDataChannel?.prototype, "send"],
    ["stored data", Storage.prototype, "setItem", "removeItem", "clear"],
    ["stored data", IDBObjectStore.prototype, "put", "add", "delete"],
    ["the clipboard", window.Clipboard?.prototype, "write", "writeText"],
    ["a new address", History.prototype, "pushState", "replaceState"],
    ["a dialog", window, "alert", "confirm", "prompt"],
  ];
  for (const [what, owner, ...names] of doings) {
    for (const name of names) spy(owner, name, () => effects.add(what));
  }
  const everything = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver((records) => records.forEach(noticeMutation)).observe(document, everything);

  window.open = (url) => (refuseToOpen(url), null);
  // What would open in a new tab is sent to this one, where it is called off below.
  const keepHere = (element) => element?.setAttribute("target", "_self");
  for (const name of ["click", "dispatchEvent"]) spy(HTMLAnchorElement.prototype, name, keepHere);
  spy(HTMLFormElement.prototype, "submit", keepHere);
  for (const type of ["click", "submit"]) {
    addEventListener(type, ({ target }) => keepHere(target.closest?.("a[href], form")), true);
  }
  navigation.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (sameDocument) {
      effects.add("a new address");
    } else if (isPlaying() || new URL(url).origin !== location.origin) {
      event.preventDefault();
      if (!follows(event)) refuseToOpen(url);
    }
  });
  // It needs a real user's gesture, and the refusal would be no fault of the app.
  Element.prototype.requestFullscreen = async () => {};
}
