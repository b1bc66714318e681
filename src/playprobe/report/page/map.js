// The map of the run with its controls, and the small map of each finding.

import { all, clamp, drawing, lastAt, one, steering } from "./common.js";
import { fitted, Painter } from "./painter.js";
import { boundsOf } from "./scene.js";

const POINTING_PIXELS = 14;
const RECENT_ROWS = 40;
/** In pixels to a metre. From farther away, names would hide the floor. */
const NAMING_SCALE = 6;
/** At most, so that a short route is shown with its surroundings. */
const ROUTE_SCALE = 26;

function clock(milliseconds) {
  const tenths = Math.floor(milliseconds / 100);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const seconds = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return `${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${seconds}`;
}

export function drawRoute(canvas, scene, finding) {
  drawing(canvas, (sheet) => {
    const used = finding.uses.map((id) => scene.firstStateOf(id));
    const firstUses = used.filter((thing, n) => thing && finding.uses.indexOf(thing.id) === n);
    const points = [
      ...finding.route,
      ...finding.matesRoutes.flat(),
      finding.position,
      ...used.map((thing) => thing?.position),
    ].filter(Boolean);
    const storey = finding.storey ?? 0;
    const [x0, z0, x1, z1] = boundsOf(points);
    const view = fitted([x0 - 1, z0 - 0.5, x1 + 1, z1 + 0.5], sheet.width, sheet.height);
    view.scale = Math.min(view.scale, ROUTE_SCALE);
    const painter = new Painter(sheet, scene, view, storey);
    painter.ground();
    painter.things([...scene.thingsAt(0, storey), ...firstUses]);
    for (const route of [...finding.matesRoutes, finding.route]) {
      painter.path(
        route.map((point) => [0, ...point, 0]),
        { whole: true, alpha: route === finding.route ? 1 : 0.45 },
      );
      if (route.length) painter.agent(route[0], { hollow: true });
    }
    if (finding.position) painter.pin(finding);
    painter.names(firstUses.reverse(), ({ id }) => id);
  });
}

export class RunMap {
  constructor(scene) {
    const [section, canvas] = [one("#map"), one("#plan")];
    Object.assign(this, { scene, section, canvas, slider: one("#time"), storeys: one("#storey") });
    /** Null while the whole world is in view. */
    this.view = null;
    this.chosen = null;
    this.spots = [];
    this.frame = null;
    const sizes = scene.storeys.map((storey) => storey.size);
    this.storeys.selectedIndex = sizes.indexOf(Math.max(...sizes));
    this.repaint = drawing(canvas, (sheet) => this.#paint(sheet));
    steering(section, canvas, {
      zoom: (...how) => this.#zoom(...how),
      pan: (dx, dy) => this.#pan(dx, dy),
      arrow: (dx, dy) => this.#pan(-40 * dx, -40 * dy),
      point: (x, y) => this.#point(x, y),
    });
    canvas.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "mouse" && this.repaint(),
    );
    this.slider.addEventListener("input", () => this.#seek(this.time));
    one("#play").addEventListener("click", () => this.#play(this.frame === null));
    for (const input of all("[type=checkbox], #storey", section))
      input.addEventListener("change", this.repaint);
    this.#offerEntities(one("#find"));
  }

  get time() {
    return this.slider.valueAsNumber;
  }

  /** Goes to the moment and the place at which a finding was met. */
  show(finding) {
    this.#play(false);
    this.slider.value = finding.time;
    this.#focus(finding);
  }

  #offerEntities(select) {
    const names = [...this.scene.entities.keys()];
    names.sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
    select.append(...names.map((name) => new Option(name, name)));
    select.hidden = !names.length;
    select.addEventListener("change", () => {
      this.chosen = this.scene.entities.get(select.value);
      const now = this.chosen && this.scene.stateOf(this.chosen, this.time);
      this.#focus(now ?? this.scene.firstStateOf(select.value) ?? {});
    });
  }

  #focus({ position, storey }) {
    if (position) {
      this.storeys.selectedIndex = storey;
      const { scale } = this.#view();
      if (this.view || scale < 12)
        this.view = { x: position[0], z: position[2], scale: Math.max(scale, 18) };
    }
    this.repaint();
  }

  #view() {
    return this.view ?? this.#whole();
  }

  #whole() {
    return fitted(this.scene.bounds, this.canvas.clientWidth, this.canvas.clientHeight);
  }

  #zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const view = this.#view();
    const scale = clamp(view.scale * factor, this.#whole().scale / 4, 600);
    const shift = 1 / view.scale - 1 / scale;
    const [dx, dy] = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    this.view = factor ? { x: view.x + dx * shift, z: view.z + dy * shift, scale } : null;
    this.repaint();
  }

  #pan(dx, dy) {
    const { x, z, scale } = this.#view();
    this.view = { x: x - dx / scale, z: z - dy / scale, scale };
    this.repaint();
  }

  #seek(time) {
    this.slider.value = time;
    const [agent] = this.scene.agents;
    const where = agent && this.scene.whereIs(agent, time);
    if (where) this.storeys.selectedIndex = where.storey;
    this.repaint();
  }

  #play(plays) {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    one("#play").textContent = plays ? "Pause" : "Play";
    if (!plays) return;
    const { end } = this.scene.atlas;
    if (this.time >= end) this.#seek(0);
    let before;
    const advance = (now) => {
      this.frame = requestAnimationFrame(advance);
      this.#seek(Math.min(end, this.time + (now - (before ?? now)) * one("#speed").value));
      before = now;
      if (this.time >= end) this.#play(false);
    };
    this.frame = requestAnimationFrame(advance);
  }

  #point(x, y) {
    const distance = ({ at }) => Math.hypot(at[0] - x, at[1] - y);
    const near = this.spots.filter((spot) => distance(spot) < POINTING_PIXELS);
    const { x: cx, z: cz, scale } = this.#view();
    const [wx, wz] = [
      cx + (x - this.canvas.clientWidth / 2) / scale,
      cz + (y - this.canvas.clientHeight / 2) / scale,
    ];
    const [nearest] = near.sort((a, b) => distance(a) - distance(b));
    this.#tell(nearest?.text ?? `x = ${wx.toFixed(1)}, z = ${wz.toFixed(1)}`);
  }

  #tell(text) {
    Object.assign(one("#pointed"), { textContent: text, hidden: !text });
  }

  #paint(sheet) {
    const { scene, time } = this;
    const storey = this.storeys.selectedIndex;
    const shows = (layer) => one(`[name=${layer}]`, this.section).checked;
    const painter = new Painter(sheet, scene, this.#view(), storey);
    const things = scene.thingsAt(time, storey);
    const agents = scene.agents
      .map((agent) => ({ ...agent, ...scene.whereIs(agent, time) }))
      .filter((agent) => agent.position);
    painter.ground({ heat: shows("heat"), unreached: true });
    if (shows("paths")) for (const agent of agents) this.#paintPath(painter, agent);
    painter.things(things);
    const words = (thing) => [thing.id, thing.kind, thing.properties].filter(Boolean).join("\n");
    this.spots = things.map((thing) => ({ at: painter.pixel(thing.position), text: words(thing) }));
    const findings = scene.findings.filter((each) => each.position && each.storey === storey);
    for (const finding of shows("findings") ? findings : []) {
      this.spots.push({
        at: painter.pin(finding),
        text: `Finding ${finding.number}\n${finding.message}`,
      });
    }
    if (shows("names") && this.#view().scale >= NAMING_SCALE) painter.names(things);
    for (const agent of agents) painter.agent(agent.position, { hollow: agent.storey !== storey });
    const chosen = this.chosen && scene.stateOf(this.chosen, time);
    if (chosen) painter.ring(chosen.position);
    this.#tell(
      chosen ? words(chosen) : this.chosen ? `${this.chosen.id}\nnot there at this time` : "",
    );
    painter.scaleBar();
    this.canvas.classList.toggle("zoomed", this.view?.scale > this.#whole().scale);
    this.#caption(agents);
  }

  #paintPath(painter, { track, index, position, episode }) {
    const rows = [...track.slice(0, index + 1), [this.time, ...position, episode]];
    const width = clamp(painter.view.scale / 8, 0.3, 1.2);
    const start = rows.findIndex((row) => row[4] === episode);
    painter.path(rows.slice(0, start), { alpha: 0.4, width });
    painter.path(rows.slice(start), { alpha: 0.75, width });
    painter.path(rows.slice(Math.max(start, rows.length - RECENT_ROWS)), { width: 2.2 });
  }

  #caption(agents) {
    const { end, episodes } = this.scene.atlas;
    const at = (rows) => rows[lastAt(rows, this.time)]?.[1];
    const when = `${clock(this.time)} of ${clock(end)}`;
    one("#moment").textContent = [
      when,
      agents.length && episodes > 1 && `episode ${agents[0].episode} of ${episodes}`,
      ...agents.flatMap((agent) => [
        agents.length > 1 && `agent ${agent.id}`,
        at(agent.calls),
        at(agent.properties),
      ]),
    ]
      .filter(Boolean)
      .join(" · ");
    this.slider.setAttribute("aria-valuetext", when);
  }
}
