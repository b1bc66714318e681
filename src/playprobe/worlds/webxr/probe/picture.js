// Pictures of a page whose scene cannot be read. They can only be had by drawing one of its frames.

import { tick } from "./clock.js";
import { spy } from "./hooks.js";
import { drawing, hasScene } from "./stage.js";

const [COLUMNS, ROWS] = [8, 5];
const SAMPLES_ACROSS = 8;
const SHADES = 4;

export const picture = {
  hash: "",
  /** Whether the canvas shows a frame of the last step. */
  isFresh: false,
  isDue: false,
  hasWasm: false,
};
const troubles = new Set();

const veil = new CSSStyleSheet();
veil.replaceSync("html { opacity: 0 !important }");

/** The browser would paint the page many times a second, which takes up to a quarter of all the time. */
export function setVeil(isOn) {
  if (veil.disabled === isOn) veil.disabled = !isOn;
  if (!document.adoptedStyleSheets.includes(veil)) document.adoptedStyleSheets.push(veil);
}

/** The frame after each new error is drawn, for the finding's screenshot. */
export function watchTrouble() {
  const notice = (message) => {
    picture.isDue ||= !troubles.has(message);
    troubles.add(message);
  };
  addEventListener("error", ({ message }) => notice(message));
  addEventListener("unhandledrejection", ({ reason }) => notice(reason?.message));
  for (const name of ["instantiate", "instantiateStreaming"])
    spy(WebAssembly, name, () => (picture.hasWasm = true));
}

function hashOfCanvas() {
  const area = (each) => each.clientWidth * each.clientHeight;
  const [canvas] = [...document.querySelectorAll("canvas")].sort((a, b) => area(b) - area(a));
  if (!canvas?.width || !canvas.height) return "";
  const [width, height] = [COLUMNS * SAMPLES_ACROSS, ROWS * SAMPLES_ACROSS];
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  const sums = Array(COLUMNS * ROWS).fill(0);
  try {
    pen.drawImage(canvas, 0, 0, width, height);
    pen.getImageData(0, 0, width, height).data.forEach((part, i) => {
      const [x, y] = [(i >> 2) % width, (i >> 2) / width].map((n) =>
        Math.floor(n / SAMPLES_ACROSS),
      );
      if (i % 4 < 3) sums[y * COLUMNS + x] += part;
    });
  } catch {
    // It shows an image from another origin.
    return "";
  }
  return sums.map((sum) => Math.floor((SHADES * sum) / (3 * 256 * SAMPLES_ACROSS ** 2))).join("");
}

/** Let a frame pass. With `hashes`, it is drawn and gives the picture's hash. */
export async function passFrame(hashes) {
  if (hasScene() || !(hashes || picture.isDue)) return tick();
  Object.assign(picture, { isDue: false, isFresh: true });
  drawing.on = true;
  await tick();
  drawing.on = false;
  if (hashes) picture.hash = hashOfCanvas();
}
