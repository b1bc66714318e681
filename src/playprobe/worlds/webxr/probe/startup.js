// Runs the user's start-up script, which gets past a login or a menu.

import { commit, setValue } from "./fields.js";

const DONE = "playprobe start-up steps";
const AsyncFunction = (async () => {}).constructor;

/** `problem` says why the script is not over. */
export const startup = { problem: null };

let steps = 0;

function find(what) {
  if (typeof what === "function") return what();
  const words = /^text=(.*)/s.exec(what)?.[1].toLowerCase();
  const found = [...document.querySelectorAll(words ? "body *:not(script, style)" : what)].filter(
    (element) =>
      element.checkVisibility() &&
      !element.disabled &&
      (!words || (element.value || element.textContent).trim?.().toLowerCase() === words),
  );
  // Of the elements that hold the same words, the innermost comes last.
  return words ? found.at(-1) : found[0];
}

/** A login often leads to another page. There the script starts over, and skips what it has done. */
async function step(what, act) {
  if (++steps <= Number(sessionStorage.getItem(DONE))) return;
  startup.problem = `still waits for ${what}`;
  let found;
  while (!(found = find(what))) await new Promise(requestAnimationFrame);
  sessionStorage.setItem(DONE, steps);
  startup.problem = "never ended";
  act(found);
}

function enter(element, text) {
  element.focus();
  setValue(element, text);
  commit(element);
}

export function runStartup({ source, env }) {
  const helpers = {
    click: (selector) => step(selector, (element) => element.click()),
    fill: (selector, text) => step(selector, (element) => enter(element, text)),
    until: (what) => step(what, () => {}),
    env,
  };
  startup.problem = "never ended";
  const run = async () =>
    new AsyncFunction(...Object.keys(helpers), source)(...Object.values(helpers));
  run().then(
    () => (startup.problem = null),
    (error) => (startup.problem = `failed with ${error}`),
  );
}
