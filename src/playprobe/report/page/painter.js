// Draws a scene from above: x runs to the right and z down.

import { clamp, ticks } from "./common.js";

const NAMED = ["selectable", "opens", "trigger"];
const MARGIN = 28;

/** The view, as a centre and pixels to a metre, in which a rectangle fills a canvas. */
export function fitted([x0, z0, x1, z1], width, height) {
  const scale = Math.min((width - 2 * MARGIN) / (x1 - x0), (height - 2 * MARGIN) / (z1 - z0));
  return { x: (x0 + x1) / 2, z: (z0 + z1) / 2, scale: clamp(scale, 1e-6, 120) };
}

export class Painter {
  constructor({ pen, width, height, colour }, scene, view, storey) {
    Object.assign(this, { pen, width, height, colour, scene, view, storey });
    this.radius = clamp(view.scale * 0.26, 2, 7);
    /** Rectangles that no name may cover. */
    this.taken = [];
    this.pins = [];
  }

  pixel([x, , z]) {
    const { view } = this;
    return [
      this.width / 2 + (x - view.x) * view.scale,
      this.height / 2 + (z - view.z) * view.scale,
    ];
  }

  ground({ heat = false, unreached = false } = {}) {
    const { pen, scene } = this;
    const own = scene.storeys[this.storey];
    pen.fillStyle = this.colour("void");
    pen.fillRect(0, 0, this.width, this.height);
    pen.save();
    pen.translate(...this.pixel([0, 0, 0]));
    pen.scale(this.view.scale, this.view.scale);
    for (const below of scene.storeys.slice(0, this.storey)) {
      this.#fill(below.floor, "floor", 0.35);
      this.#fill(below.walls, "wall", 0.12);
    }
    this.#fill(own.floor, "floor");
    this.#fill(own.unreached, unreached ? "unreached" : "floor");
    if (heat) own.heat.forEach((cells, level) => this.#fill(cells, "heat", 0.16 + 0.15 * level));
    this.#fill(own.walls, "wall");
    pen.restore();
  }

  /** A line through rows of [time, x, y, z, episode]; only what lies on this storey unless `whole`. */
  path(rows, { alpha = 1, width = 2, whole = false } = {}) {
    const line = new Path2D();
    const isHere = (row) => whole || this.scene.storeyOf(row[2]) === this.storey;
    rows.forEach((row, n) => {
      const before = rows[n - 1];
      const joins = before?.[4] === row[4] && (isHere(row) || isHere(before));
      line[joins ? "lineTo" : "moveTo"](...this.pixel(row.slice(1)));
    });
    this.#stroke(line, "accent", width, alpha);
  }

  things(things) {
    for (const thing of things) {
      const { box, traits } = thing;
      const [[x0, y0], [x1, y1]] = [this.pixel(box), this.pixel(box.slice(3))];
      if (x1 < 0 || y1 < 0 || x0 > this.width || y0 > this.height) continue;
      const [width, height] = [Math.max(x1 - x0, 3), Math.max(y1 - y0, 3)];
      const outline = new Path2D();
      outline.rect((x0 + x1 - width) / 2, (y0 + y1 - height) / 2, width, height);
      if (traits.has("opens")) this.#barrier(outline, traits.has("blocks"));
      else if (traits.has("blocks") && !traits.has("hurts")) this.#fill(outline, "solid", 0.9);
      else if (!traits.has("control") && !traits.has("hurts"))
        this.#stroke(outline, "solid", 1, 0.7);
    }
    for (const thing of things) this.#symbol(thing);
  }

  /** As many names as fit without overlap, the first ones first. */
  names(things, label = (thing) => NAMED.some((trait) => thing.traits.has(trait)) && thing.id) {
    const { pen } = this;
    for (const thing of things) {
      const name = label(thing);
      const [x, y] = this.pixel(thing.position);
      const reach = Math.max(
        this.radius,
        thing.traits.has("opens") ? ((thing.box[5] - thing.box[2]) * this.view.scale) / 2 : 0,
      );
      if (!name || x < 0 || y < 0 || x > this.width || y > this.height) continue;
      const text = name.length > 28 ? `${name.slice(0, 27)}…` : name;
      const { width } = pen.measureText(text);
      const left = clamp(x - width / 2, 2, this.width - width - 2);
      const beside = this.radius + 5;
      const spot = [
        [left, y + reach + 8],
        [left, y - reach - 8],
        [x + beside, y],
        [x - beside - width, y],
      ]
        .map(([start, middle]) => [start - 2, middle - 6, start + width + 2, middle + 6])
        .find((rectangle) => this.#isFree(rectangle));
      if (!spot) continue;
      this.taken.push(spot);
      Object.assign(pen, {
        lineWidth: 3,
        strokeStyle: this.colour("floor"),
        fillStyle: this.colour("text"),
      });
      pen.strokeText(text, spot[0] + 2, spot[1] + 6);
      pen.fillText(text, spot[0] + 2, spot[1] + 6);
    }
  }

  agent(position, { hollow = false } = {}) {
    const disc = this.#disc(position, hollow ? 4 : 6.5);
    this.#fill(disc, hollow ? "card" : "accent");
    this.#stroke(disc, hollow ? "accent" : "card", 2);
  }

  ring(position) {
    this.#stroke(this.#disc(position, this.radius + 7), "text", 2);
  }

  /** A finding's number on a stalk, so that it hides nothing. Returns where its head is. */
  pin({ position, number, severity }) {
    const { pen } = this;
    const [foot, y] = this.pixel(position);
    const [pin, head] = [new Path2D(), y - 17];
    const isFree = (at) =>
      this.pins.every((other) => Math.hypot(other[0] - at, other[1] - head) > 15);
    const x = [0, 19, -19].map((shift) => foot + shift).find(isFree) ?? foot;
    this.pins.push([x, head]);
    pin.arc(x, head, 9, 0.7 * Math.PI, 0.3 * Math.PI);
    pin.lineTo(foot, y - 3);
    pin.closePath();
    this.#stroke(pin, "card", 3);
    this.#fill(pin, severity === "error" ? "bad" : "unsure");
    pen.save();
    Object.assign(pen, {
      font: `bold ${pen.font}`,
      textAlign: "center",
      fillStyle: this.colour("card"),
    });
    pen.fillText(number, x, head + 0.5);
    pen.restore();
    this.taken.push([x - 9, head - 9, x + 9, head + 9]);
    return [x, head];
  }

  scaleBar() {
    const metres = ticks(0, 200 / this.view.scale, 5)[1];
    const [length, y] = [metres * this.view.scale, this.height - 10];
    this.#stroke(new Path2D(`M10 ${y - 4}v4h${length}v-4`), "muted", 1.5);
    this.pen.fillStyle = this.colour("muted");
    this.pen.fillText(`${metres} m`, length + 16, y - 2);
  }

  #barrier(outline, isShut) {
    if (isShut) return this.#fill(outline, "barrier");
    this.pen.setLineDash([2, 2]);
    this.#stroke(outline, "barrier", 1);
    this.pen.setLineDash([]);
  }

  #symbol({ position, traits, changed }) {
    const [x, y] = this.pixel(position);
    const r = this.radius;
    if (traits.has("selectable")) {
      const disc = this.#disc(position, traits.has("guessed") ? r * 0.6 : r);
      this.#fill(disc, changed ? "usable" : "floor");
      this.#stroke(disc, "usable", Math.min(2, r / 2));
    } else if (traits.has("hurts")) {
      this.#fill(new Path2D(`M${x} ${y - r}l${r} ${2 * r}h${-2 * r}z`), "bad");
    } else if (traits.has("trigger")) {
      this.#fill(new Path2D(`M${x} ${y - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`), "good");
    } else return;
    this.taken.push([x - r, y - r, x + r, y + r]);
  }

  #isFree([x0, y0, x1, y1]) {
    return !this.taken.some(
      (other) => x0 < other[2] && other[0] < x1 && y0 < other[3] && other[1] < y1,
    );
  }

  #disc(position, radius) {
    const disc = new Path2D();
    disc.arc(...this.pixel(position), radius, 0, 2 * Math.PI);
    return disc;
  }

  #fill(shape, colour, alpha = 1) {
    Object.assign(this.pen, { fillStyle: this.colour(colour), globalAlpha: alpha });
    this.pen.fill(shape);
    this.pen.globalAlpha = 1;
  }

  #stroke(shape, colour, lineWidth, alpha = 1) {
    Object.assign(this.pen, { strokeStyle: this.colour(colour), lineWidth, globalAlpha: alpha });
    this.pen.stroke(shape);
    this.pen.globalAlpha = 1;
  }
}
