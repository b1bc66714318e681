// Babylon's GUI on a mesh: each control that can be pressed becomes a rectangle of its own.

import { cached } from "../hooks.js";
import { add, scale, subtract } from "../vectors.js";
import { makeGeometry, texturesOf } from "./parts.js";

const PRESSES = [
  "onPointerClickObservable",
  "onPointerUpObservable",
  "onPointerDownObservable",
  "onIsCheckedChangedObservable",
];
const SHOWN = ["text", "isChecked", "value", "color", "background", "source", "isEnabled"];
const LEAST_AREA = 1e-12;

const rectangles = new WeakMap();

export const guiOn = (mesh) => texturesOf(mesh.material).find((texture) => texture.rootContainer);

export const observersOf = (owner, names) =>
  names.flatMap((name) => owner[name]?.observers ?? []).map((observer) => observer.callback);

/** Where a press lands on a slider matters, so a slider is only tried. */
export function listenersOnControl(control) {
  if (!control.isEnabled) return {};
  const slides = observersOf(control, ["onValueChangedObservable"]);
  return { click: observersOf(control, PRESSES), pointerover: slides };
}

const isPressable = (control) => Object.values(listenersOnControl(control)).flat().length > 0;

function* shownIn(control, stops) {
  if (!control.isVisible) return;
  yield control;
  if (!stops(control)) for (const child of control.children ?? []) yield* shownIn(child, stops);
}

const isButton = (control) =>
  isPressable(control) && !control.getDescendants(false).some(isPressable);

export const buttonsIn = (gui) => [...shownIn(gui.rootContainer, isButton)].filter(isButton);

/** The words and the state of a control and of what it holds, other buttons left out. */
export function contentOf(top) {
  const isApart = (control) => control !== top && isButton(control);
  const controls = [...shownIn(top, isApart)].filter((control) => !isApart(control));
  return {
    text: controls.flatMap((control) => control.text || []).join(" "),
    state: controls.flatMap((control) => SHOWN.map((name) => control[name])),
  };
}

/** From texture coordinates to the mesh's own space, by the triangle that holds a point. */
function unfolding(mesh, [u, v]) {
  const [positions, uvs] = ["position", "uv"].map((kind) => mesh.getVerticesData(kind));
  const indices = uvs ? mesh.getIndices() : [];
  for (let n = 0; n < indices.length; n += 3) {
    const corners = [0, 1, 2].map((k) => indices[n + k]);
    const [[u0, v0], [u1, v1], [u2, v2]] = corners.map((i) => [uvs[2 * i], uvs[2 * i + 1]]);
    const area = (u1 - u0) * (v2 - v0) - (u2 - u0) * (v1 - v0);
    const sharesOf = (x, y) => [
      ((x - u0) * (v2 - v0) - (u2 - u0) * (y - v0)) / area,
      ((u1 - u0) * (y - v0) - (x - u0) * (v1 - v0)) / area,
    ];
    const [s, t] = sharesOf(u, v);
    if (Math.abs(area) < LEAST_AREA || Math.min(s, t, 1 - s - t) < -1e-6) continue;
    const [a, b, c] = corners.map((i) => [0, 1, 2].map((k) => positions[3 * i + k]));
    return ([x, y]) => {
      const [along, across] = sharesOf(x, y);
      return add(a, add(scale(subtract(b, a), along), scale(subtract(c, a), across)));
    };
  }
  return null;
}

/** Null while it has not been laid out, or lies off the mesh or out of a scrolled view. */
export function rectangleOf(control, gui, mesh) {
  const { left, top, width, height } = control._currentMeasure;
  const size = gui.getSize();
  const layout = String([left, top, width, height, size.width, size.height]);
  const known = cached(rectangles, control, () => ({}));
  if (known.layout !== layout) {
    const at = (x, y) => [(left + x * width) / size.width, 1 - (top + y * height) / size.height];
    const place = width > 0 && height > 0 && unfolding(mesh, at(0.5, 0.5));
    const corners = place && [at(0, 0), at(1, 0), at(1, 1), at(0, 1)].flatMap(place);
    const kind = control.getClassName();
    const geometry = corners ? makeGeometry(layout, kind, corners, [0, 1, 2, 0, 2, 3]) : null;
    Object.assign(known, { layout, geometry });
  }
  const [x, y] = [left + width / 2, top + height / 2];
  for (let holder = control.parent; holder; holder = holder.parent) {
    if (holder.clipChildren && !holds(holder, x, y)) return null;
  }
  return known.geometry;
}

function holds({ _currentMeasure: { left, top, width, height } }, x, y) {
  return x >= left && x <= left + width && y >= top && y <= top + height;
}

/** The button under a pick, if it hit a GUI. */
export function buttonAt(pick) {
  const gui = guiOn(pick.pickedMesh);
  const uv = gui && pick.getTextureCoordinates();
  if (!uv) return undefined;
  const { width, height } = gui.getSize();
  return buttonsIn(gui).findLast((button) => holds(button, uv.x * width, (1 - uv.y) * height));
}
