// The buttons that an AR app lays over the view.

import { STOCK_BUTTONS } from "../entry.js";
import { spy } from "../hooks.js";
import { wordsOf } from "../names.js";
import { isAvoided } from "../offers.js";

const BUTTONS = "button, [role=button], [onclick], input[type=button]";
// Anchors end with the session, which would look like lost tracking.
const WAY_OUT = /\b(exit|quit|leave|close)\b|\b(start|enter|stop|end)\W+(ar|xr)\b|^\W*[x×✕]\W*$/i;

const labelOf = (element) =>
  element.textContent.trim() || element.value || element.ariaLabel || element.title || "";

function isUsable(element) {
  const names = [labelOf(element), element.id.replace(/[-_]/g, " ")];
  return (
    element.checkVisibility({ visibilityProperty: true }) &&
    !element.matches(`:disabled, ${STOCK_BUTTONS}`) &&
    !names.some((name) => WAY_OUT.test(name)) &&
    ![...names, ...element.classList].some(isAvoided)
  );
}

/** Returns a function that gives those that can be pressed now, by their ids. */
export function watchOverlay() {
  let root = null;
  spy(navigator.xr, "requestSession", (_system, [, options]) => (root = options?.domOverlay?.root));
  return () => {
    const buttons = new Map();
    for (const element of [...(root?.querySelectorAll(BUTTONS) ?? [])].filter(isUsable)) {
      const stem = `button_${wordsOf(element.id) || wordsOf(labelOf(element)) || "icon"}`;
      let id = stem;
      for (let count = 2; buttons.has(id); count++) id = `${stem}_${count}`;
      buttons.set(id, element);
    }
    return buttons;
  };
}
