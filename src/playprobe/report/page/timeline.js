// Situations, steps and violations over time, with the signals beneath. Times are in seconds.

import { all, clamp, drawing, lastAt, one, steering, ticks } from "./common.js";
import { gridLine } from "./plots.js";

const LANE_COLOURS = { situation: "accent", step: "usable", violation: "bad" };
const SHORTEST_SPAN = 1e-4;
const PIXELS_PER_TICK = 60;
const LIMIT_REACH = 4;
const WIDEST_GUESS = 4; // pixels

/** To about a thousandth of a plot's range, so that its two ends differ and noise reads as 0. */
function short(value, range) {
  if (!range) return String(value);
  const step = 10 ** (Math.floor(Math.log10(range)) - 3);
  return String(Number((Math.round(value / step) * step).toPrecision(12)));
}

/** Only a true sample is given as a number. Between thinned ones it is a range. */
function reading(points, time) {
  const [at, value, ...range] = points[lastAt(points, time)] ?? [];
  if (at === time || !range.length) return value ?? "unknown";
  return `${range[0] ?? "-∞"} to ${range[1] ?? "∞"}${value === null ? ", or unknown" : ""}`;
}

/** The ends of a plot's axis. A limit that is far off would flatten the signal, so it stays out. */
function extent(values, limits) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const reach = LIMIT_REACH * (high - low) || Infinity;
  const near = limits.filter((limit) => low - reach <= limit && limit <= high + reach);
  return [Math.min(low, ...near), Math.max(high, ...near)];
}

export class Timeline {
  constructor(data) {
    this.data = data;
    this.whole = [data.start, Math.max(data.end, data.start + SHORTEST_SPAN)];
    [this.from, this.to] = this.whole;
    this.cursor = null;
    const rows = all("#lanes .lane");
    this.readings = all("#lanes b");
    this.axis = one("#timeline-axis");
    const painters = [
      ...data.lanes.map(
        (lane) => (sheet) => this.#bars(sheet, lane.bars, LANE_COLOURS[lane.kind], 0.85, 7),
      ),
      ...data.signals.map((signal) => (sheet) => this.#signal(sheet, signal)),
    ];
    this.repaints = painters.map((paint, n) =>
      drawing(one("canvas", rows[n]), (sheet) => {
        const upright = (time, name) =>
          gridLine(sheet, [this.#x(time), 0], [this.#x(time), sheet.height], name);
        for (const time of this.#ticks()) upright(time, "inset");
        paint(sheet);
        if (this.cursor !== null) upright(this.cursor, "text");
      }),
    );
    this.repaints.push(drawing(this.axis, (sheet) => this.#labels(sheet)));
    steering(one("#timeline"), one("#lanes"), {
      zoom: (factor, x) => this.#zoom(factor, x),
      pan: (dx) => this.#look(this.#time(-dx), this.#span),
      point: (x) => this.#point(this.#time(x)),
      arrow: (dx) => dx !== 0 && this.#nudge(dx),
    });
    this.#repaint();
  }

  /** Zooms in on a stretch, with some of what came before and after. */
  show(from, to, cursor) {
    const margin = Math.max(to - from, (this.whole[1] - this.whole[0]) / 200);
    this.cursor = cursor;
    this.#look(from - margin, to - from + 2 * margin);
  }

  get #span() {
    return this.to - this.from;
  }

  #x(time) {
    return clamp(
      ((time - this.from) / this.#span) * this.axis.clientWidth,
      -9,
      this.axis.clientWidth + 9,
    );
  }

  #time(x) {
    return this.from + (x / this.axis.clientWidth) * this.#span;
  }

  #ticks() {
    return ticks(this.from, this.to, this.axis.clientWidth / PIXELS_PER_TICK);
  }

  #look(from, span) {
    const [start, end] = this.whole;
    const shown = Math.min(span, end - start);
    this.from = clamp(from, start, end - shown);
    this.to = this.from + shown;
    this.#repaint();
  }

  #zoom(factor, x) {
    if (!factor) return this.#look(this.whole[0], Infinity);
    const pivot =
      x === undefined
        ? clamp(this.cursor ?? this.from + this.#span / 2, this.from, this.to)
        : this.#time(x);
    const span = Math.max(this.#span / factor, SHORTEST_SPAN);
    this.#look(pivot - ((pivot - this.from) * span) / this.#span, span);
  }

  #point(time) {
    this.cursor = clamp(time, ...this.whole);
    this.#repaint();
  }

  #nudge(direction) {
    this.cursor = clamp((this.cursor ?? this.from) + (direction * this.#span) / 50, ...this.whole);
    this.#look(clamp(this.from, this.cursor - this.#span, this.cursor), this.#span);
  }

  #repaint() {
    const { cursor, data } = this;
    const original = (time) => (data.origin + time).toFixed(this.#span < 1 ? 6 : 3);
    one("#timeline-time").textContent =
      cursor === null
        ? `${original(this.from)} s to ${original(this.to)} s`
        : `Cursor at ${original(cursor)} s`;
    data.signals.forEach(({ points }, n) => {
      this.readings[n].textContent = cursor === null ? "" : reading(points, cursor);
    });
    for (const repaint of this.repaints) repaint();
  }

  #labels({ pen, width, height, colour }) {
    Object.assign(pen, { fillStyle: colour("muted"), textAlign: "center" });
    for (const time of this.#ticks()) {
      const half = pen.measureText(time).width / 2;
      pen.fillText(time, clamp(this.#x(time), half, width - half), height / 2);
    }
  }

  #bars({ pen, width, height, colour }, stretches, name, alpha, inset = 0) {
    const bars = new Path2D();
    for (const [from, to] of stretches) {
      if (to < this.from || from > this.to) continue;
      const left = Math.min(this.#x(from), width - 2);
      bars.rect(left, inset, Math.max(this.#x(to) - left, 2), height - 2 * inset);
    }
    Object.assign(pen, { fillStyle: colour(name), globalAlpha: alpha });
    pen.fill(bars);
    pen.globalAlpha = 1;
  }

  /** A value holds until the next, as it does for the rules. */
  #signal(sheet, { points, limits, violations, is_flag: isFlag }) {
    const { pen, width, height, colour } = sheet;
    this.#bars(sheet, violations, "bad", 0.14);
    const padded = [[-Infinity, null], ...points];
    const shown = padded.slice(lastAt(padded, this.from), lastAt(padded, this.to) + 1);
    const held = shown.map(([time, ...rest], n) => [time, shown[n + 1]?.[0] ?? this.to, ...rest]);
    const unknown = held.filter((each) => each[2] === null);
    this.#bars(sheet, unknown, "muted", 0.18);
    const values = held.flatMap((each) => each.slice(2)).filter((value) => value !== null);
    const [top, bottom] = one(".range", pen.canvas.parentElement).children;
    top.textContent = bottom.textContent = "";
    if (!values.length) return;
    const [low, high] = isFlag ? [0, 1] : extent(values, limits);
    const y = (value) =>
      height - 7 - (height - 14) * (high > low ? (value - low) / (high - low) : 0.5);
    const band = new Path2D();
    pen.beginPath();
    held.forEach(([from, to, value, ...range], n) => {
      const [left, right] = [this.#x(from), this.#x(to)];
      if (range.length) {
        const [under, over] = [y(range[0] ?? low), y(range[1] ?? high)];
        band.rect(left, over - 1, right - left, under - over + 2);
      }
      if (value === null) return;
      // A value that is not known to have held gets no line, once there is room to see that.
      const broken = held[n - 1]?.length > 3 && left - this.#x(held[n - 1][0]) > WIDEST_GUESS;
      pen[n && held[n - 1][2] !== null && !broken ? "lineTo" : "moveTo"](left, y(value));
      pen.lineTo(range.length && right - left > WIDEST_GUESS ? left + 2 : right, y(value));
    });
    Object.assign(pen, { fillStyle: colour("accent"), globalAlpha: 0.3 });
    pen.fill(band);
    pen.globalAlpha = 1;
    Object.assign(pen, { strokeStyle: colour("accent"), lineWidth: 1.5 });
    pen.stroke();
    Object.assign(pen, { strokeStyle: colour("bad"), fillStyle: colour("bad"), lineWidth: 1 });
    pen.textAlign = "right";
    pen.setLineDash([5, 4]);
    for (const limit of isFlag ? [] : limits.filter((each) => low <= each && each <= high)) {
      pen.stroke(new Path2D(`M0 ${y(limit)}H${width}`));
      pen.fillText(Number(limit.toPrecision(7)), width - 4, y(limit) + (y(limit) < 20 ? 9 : -8));
    }
    pen.setLineDash([]);
    [top.textContent, bottom.textContent] = [high, low].map((end) => short(end, high - low));
  }
}
