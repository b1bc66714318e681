// The drawing of a model.

import { all, clamp, drawing, one, steering } from "./common.js";
import { layOut } from "./layout.js";

const FATE_COLOURS = { plain: "solid", covered: "good", infeasible: "bad", undecided: "unsure" };
const DIAGRAM_MARGIN = 56;
const LABEL_CELL = 7;

export class Diagram {
  constructor({ states, transitions, shared, start, first, paths }) {
    Object.assign(this, { states, transitions, shared, start, first, paths });
    const twins = new Map();
    for (const each of transitions) {
      const key = `${each.source} ${each.target}`;
      twins.set(key, (each.twin = twins.get(key) ?? 0) + 1);
    }
    const spread = one("#spread");
    if (states[0].placed) this.#place(false);
    spread.checked = !states[0].placed || this.#isCrowded();
    this.#place(spread.checked);
    spread.addEventListener("change", () => {
      this.#place(spread.checked);
      this.#zoom(0);
    });
    this.view = { zoom: 1, x: 0, y: 0 };
    this.pointed = null;
    this.canvas = one("#diagram");
    this.repaint = drawing(this.canvas, (sheet) => this.#paint(sheet));
    steering(one("#model"), this.canvas, {
      zoom: (...how) => this.#zoom(...how),
      pan: (dx, dy) => this.#pan(dx, dy),
      arrow: (dx, dy) => this.#pan(-60 * dx, -60 * dy),
      point: (x, y) => this.#point(this.#nearest(x, y)),
    });
    const [path, step, find] = ["#path", "#step", "#element"].map((name) => one(name));
    path.append(...paths.map(({ name }, index) => new Option(name, index)));
    path.addEventListener("change", () => this.trace(path.value));
    step.addEventListener("input", () => this.#stepTo(step.valueAsNumber));
    const elements = [...states, ...transitions];
    const [undecided, infeasible, others] = all("optgroup", find);
    elements.forEach(({ fate, lines }, index) => {
      const group = { undecided, infeasible }[fate] ?? (index < states.length ? others : null);
      group?.append(new Option(lines[0], index));
    });
    for (const group of all("optgroup:empty", find)) group.remove();
    find.addEventListener("change", () => find.value && this.#goTo(elements[find.value]));
    this.trace(this.canvas.dataset.traces);
  }

  /** Lights up one of the paths, or none. */
  trace(index) {
    this.path = this.paths[index]?.steps.map((step) => this.transitions[step]) ?? [];
    one("#path").value = this.path.length ? index : "";
    one("#stepping").hidden = !this.path.length;
    Object.assign(one("#step"), { max: this.path.length, value: this.path.length });
    this.#stepTo(this.path.length);
  }

  #stepTo(count) {
    this.lit = new Set(this.path.slice(0, count));
    this.current = this.path[count - 1];
    const label = this.current ? `: ${this.current.lines[0]}` : "";
    one("#stepping output").value = `Step ${count} of ${this.path.length}${label}`;
    this.repaint();
  }

  get #links() {
    const links = this.transitions.map(({ source, target }) => [source ?? target, target]);
    return links.filter(([a, b]) => a !== b);
  }

  /** As in a level, where the two sides of a door are a step apart. */
  #isCrowded() {
    const apart = ([a, b]) => Math.hypot(...a.at.map((value, axis) => value - b.at[axis]));
    const lengths = this.#links.map((link) => apart(link.map((end) => this.states[end])));
    const least = Math.max(...this.extent) / Math.sqrt(this.states.length) / 6;
    return lengths.filter((length) => length < least).length > lengths.length / 10;
  }

  #place(spreads) {
    const { states } = this;
    if (spreads) this.laidOut ??= layOut(states.length, [...this.#links, ...this.shared]);
    states.forEach((state, n) => (state.at = spreads ? this.laidOut[n] : state.placed));
    const sorted = (axis) => states.map(({ at }) => at[axis]).sort((a, b) => a - b);
    const ends = [sorted(0), sorted(1)].map((axis) => [axis[0], axis.at(-1)]);
    this.centre = ends.map(([low, high]) => (low + high) / 2);
    this.extent = ends.map(([low, high]) => high - low || 1e-9);
  }

  #zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const { view, canvas } = this;
    const zoom = clamp(view.zoom * factor, 1, 500);
    const [dx, dy] = [x - canvas.clientWidth / 2, y - canvas.clientHeight / 2];
    const grown = zoom / view.zoom;
    this.view = { zoom, x: dx - (dx - view.x) * grown, y: dy - (dy - view.y) * grown };
    if (zoom === 1) this.view = { zoom, x: 0, y: 0 };
    this.repaint();
  }

  #pan(dx, dy) {
    this.view.x += dx;
    this.view.y += dy;
    this.repaint();
  }

  #goTo(element) {
    this.#zoom(Math.max(Math.sqrt(this.states.length) / 4 / this.view.zoom, 1));
    const [x, y] = element.spot;
    this.#pan(this.canvas.clientWidth / 2 - x, this.canvas.clientHeight / 2 - y);
    this.#point(element);
  }

  #nearest(x, y) {
    const away = ({ spot }) => Math.hypot(spot[0] - x, spot[1] - y);
    const near = (elements, reach) =>
      elements.filter((each) => away(each) < reach).sort((a, b) => away(a) - away(b))[0];
    return near(this.states, this.radius + 3) ?? near(this.transitions, 14) ?? null;
  }

  #point(element) {
    if (element === this.pointed) return;
    this.pointed = element;
    const fate = element && element.fate !== "plain" ? [element.fate] : [];
    const value = [...(element?.lines ?? []), ...fate].join("\n");
    Object.assign(one("#told"), { hidden: !element, value });
    this.repaint();
  }

  /** A Bézier curve, with the point and the heading of its middle, where the arrow stands. */
  #curve({ source, target, twin }) {
    const [x1, y1] = this.states[target].spot;
    const reach = this.radius * (5 + 2 * twin);
    if (source === target) {
      const d = `M${x1} ${y1}c${-reach} ${-reach} ${reach} ${-reach} 0 0`;
      return { d, spot: [x1, y1 - 0.75 * reach], heading: 0, length: reach };
    }
    const [x0, y0] = this.states[source]?.spot ?? [x1 - reach, y1 - reach / 2];
    const [dx, dy] = [x1 - x0, y1 - y0];
    const length = Math.hypot(dx, dy) || 1;
    const bend = (Math.min(0.12 * length, 24) * (1 + 2 * twin)) / length;
    const [mx, my] = [(x0 + x1) / 2, (y0 + y1) / 2];
    const d = `M${x0} ${y0}Q${mx - dy * bend} ${my + dx * bend} ${x1} ${y1}`;
    const spot = [mx - (dy * bend) / 2, my + (dx * bend) / 2];
    return { d, spot, heading: Math.atan2(dy, dx), length };
  }

  #paint(sheet) {
    const { pen, width, height, colour } = sheet;
    const { states, transitions, view, centre, extent } = this;
    const room = [width - 2 * DIAGRAM_MARGIN, height - 2 * DIAGRAM_MARGIN];
    const scale = view.zoom * Math.min(room[0] / extent[0], room[1] / extent[1]);
    const middle = [width / 2 + view.x, height / 2 + view.y];
    this.radius = clamp((45 * view.zoom) / Math.sqrt(states.length), 2, 8);
    for (const each of states)
      each.spot = each.at.map((v, n) => middle[n] + (v - centre[n]) * scale);
    for (const each of transitions) Object.assign(each, this.#curve(each));

    pen.setLineDash([1, 4]);
    pen.strokeStyle = colour("muted");
    for (const [a, b] of this.shared)
      pen.stroke(new Path2D(`M${states[a].spot}L${states[b].spot}`));
    // What needs attention is drawn last, and so on top.
    const urgency = (each) =>
      2 * this.lit.has(each) + ["infeasible", "undecided"].includes(each.fate);
    const inOrder = [...transitions].sort((a, b) => urgency(a) - urgency(b));
    for (const each of inOrder) this.#paintTransition(sheet, each, urgency(each) > 0);
    pen.setLineDash([]);
    pen.globalAlpha = 1;
    const first = transitions[this.first];
    const start = states[this.start ?? first?.source ?? first?.target];
    for (const each of states) this.#paintState(sheet, each, each === start);
    const named = transitions.filter(({ lines, length }) => length > 9 * lines[0].length);
    this.#paintLabels(sheet, [...states, ...named]);
  }

  #paintTransition({ pen, colour }, transition, standsOut) {
    const { d, spot, heading, length, guarded, fate } = transition;
    const isFocus = transition === this.pointed || transition === this.current;
    const tint = colour(this.lit.has(transition) ? "accent" : FATE_COLOURS[fate]);
    Object.assign(pen, {
      strokeStyle: tint,
      fillStyle: tint,
      lineWidth: isFocus ? 4 : standsOut ? 2 : 1,
      globalAlpha: isFocus || standsOut ? 1 : this.path.length && fate !== "plain" ? 0.25 : 0.7,
    });
    pen.setLineDash(guarded ? [6, 3] : []);
    pen.stroke(new Path2D(d));
    const size = Math.min(length / 8, this.radius, 6) + 3 * isFocus;
    const corner = (turn) => spot.map((v, n) => v + size * [Math.cos, Math.sin][n](heading + turn));
    pen.fill(new Path2D(`M${corner(0)}L${corner(2.5)}L${corner(-2.5)}z`));
  }

  #paintState({ pen, colour }, state, isStart) {
    const circle = (radius) => {
      pen.beginPath();
      pen.arc(...state.spot, radius, 0, 2 * Math.PI);
    };
    const isHere = state === this.states[this.current?.target];
    pen.fillStyle = colour(isHere ? "accent" : FATE_COLOURS[state.fate]);
    circle(this.radius + 2 * (isHere || state === this.pointed));
    pen.fill();
    if (!isStart) return;
    Object.assign(pen, { strokeStyle: colour("text"), lineWidth: 2 });
    circle(this.radius + 4);
    pen.stroke();
  }

  /** Each label that finds room. In a crowd, none is shown. */
  #paintLabels({ pen, width, height, colour }, elements) {
    const shown = elements.filter(({ spot: [x, y] }) => x > 0 && x < width && y > 0 && y < height);
    if (shown.filter(({ at }) => at).length > 150) return;
    const taken = new Set();
    Object.assign(pen, { textAlign: "center", lineWidth: 3, strokeStyle: colour("card") });
    for (const { spot, lines, at } of shown) {
      const text = lines[0].length > 28 ? `${lines[0].slice(0, 27)}…` : lines[0];
      const half = pen.measureText(text).width / 2 + 2;
      const [x, y] = [clamp(spot[0], half, width - half), spot[1] + this.radius + (at ? 10 : 4)];
      const cells = [];
      for (let left = x - half; left < x + half; left += LABEL_CELL) {
        for (const top of [y - 6, y, y + 6]) {
          cells.push(`${Math.round(left / LABEL_CELL)} ${Math.round(top / LABEL_CELL)}`);
        }
      }
      if (cells.some((cell) => taken.has(cell))) continue;
      for (const cell of cells) taken.add(cell);
      pen.fillStyle = colour(at ? "text" : "muted");
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }
}
