// What the maps and plots share. The page joins all modules into one, so names must not clash.

export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The index of the last row whose first value is at most `time`, or -1. */
export function lastAt(rows, time) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Round values from `low` to `high`, about `count` of them. */
export function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(14)));
}

/** Keeps a canvas painted as its size and the colour scheme change. Returns how to repaint it. */
export function drawing(canvas, paint) {
  const style = getComputedStyle(document.documentElement);
  const colours = new Map();
  const colour = (name) => {
    if (!colours.has(name)) colours.set(name, style.getPropertyValue(`--${name}`));
    return colours.get(name);
  };
  const repaint = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !height) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    Object.assign(pen, { lineJoin: "round", textBaseline: "middle" });
    paint({ pen, width, height, colour });
  };
  new ResizeObserver(repaint).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    colours.clear();
    repaint();
  });
  return repaint;
}

/** Drives `zoom(factor, x, y)`, `pan(dx, dy)`, `point(x, y)` and `arrow(dx, dy)`. Factor 0 fits. */
export function steering(section, surface, { zoom, pan, point, arrow }) {
  const onCanvas = (type, handle) =>
    surface.addEventListener(
      type,
      (event) => {
        if (event.target instanceof HTMLCanvasElement) handle(event);
      },
      { passive: false },
    );
  let held = null;
  onCanvas("pointerdown", (event) => {
    if (!event.isPrimary) return;
    event.target.setPointerCapture(event.pointerId);
    held = event;
    point(event.offsetX, event.offsetY);
  });
  onCanvas("pointermove", (event) => {
    if (!event.isPrimary) return;
    if (!held) return point(event.offsetX, event.offsetY);
    pan(event.clientX - held.clientX, event.clientY - held.clientY);
    held = event;
  });
  onCanvas("lostpointercapture", () => (held = null));
  onCanvas("dblclick", (event) => zoom(2, event.offsetX, event.offsetY));
  onCanvas("wheel", (event) => {
    // A plain wheel scrolls the page. A pinch on a touchpad comes with ctrlKey.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 100), event.offsetX, event.offsetY);
  });
  const keys = {
    "+": () => zoom(1.5),
    "=": () => zoom(1.5),
    "-": () => zoom(1 / 1.5),
    0: () => zoom(0),
    ArrowLeft: () => arrow(-1, 0),
    ArrowRight: () => arrow(1, 0),
    ArrowUp: () => arrow(0, -1),
    ArrowDown: () => arrow(0, 1),
  };
  surface.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    if (keys[event.key]() !== false) event.preventDefault();
  });
  for (const button of all("[data-zoom]", section)) {
    button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  }
}
