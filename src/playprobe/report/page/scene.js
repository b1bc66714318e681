// The played world, to be asked about any moment. Lengths are in metres, times in milliseconds.

import { lastAt } from "./common.js";

const HEAT_LEVELS = 6;
const BODY = { low: 0.2, high: 1.7 };
const UNDERFOOT = 0.5;

const metres = (centimetres) => centimetres.map((each) => each / 100);
const centreOf = (box) => [0, 1, 2].map((axis) => (box[axis] + box[axis + 3]) / 2);

/** The rectangle [x0, z0, x1, z1] around some points. */
export function boundsOf(points) {
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, , z] of points) {
    [bounds[0], bounds[1]] = [Math.min(bounds[0], x), Math.min(bounds[1], z)];
    [bounds[2], bounds[3]] = [Math.max(bounds[2], x), Math.max(bounds[3], z)];
  }
  return points.length ? bounds : [-1, -1, 1, 1];
}

export class Scene {
  constructor(atlas, findings) {
    this.atlas = atlas;
    this.looks = atlas.looks.map(([kind, traits, properties]) => ({
      kind,
      properties,
      traits: new Set(traits.split(" ").filter(Boolean)),
    }));
    this.entities = new Map(atlas.entities.map((entity) => [entity.id, entity]));
    this.agents = atlas.agents.map((agent) => ({
      ...agent,
      track: agent.track.map(([time, x, y, z, episode]) => [time, ...metres([x, y, z]), episode]),
    }));
    this.heights = atlas.storeys.map((storey) => storey.height);
    this.hottest = atlas.storeys
      .flatMap((storey) => storey.cells)
      .reduce((most, cell) => Math.max(most, cell[3]), 1);
    this.storeys = atlas.storeys.map((storey) => this.#outline(storey));
    this.findings = findings.map((finding) => this.#locate(finding));
    this.bounds = boundsOf([
      ...this.storeys.flatMap((storey) => storey.corners),
      ...this.agents.flatMap((agent) => agent.track.slice(0, 1).map((row) => row.slice(1))),
      ...this.findings.map((finding) => finding.position).filter(Boolean),
      ...atlas.entities
        .map(({ id }) => this.firstStateOf(id))
        .filter((thing) => thing?.traits.has("selectable"))
        .map((thing) => thing.position),
    ]);
  }

  /** The storey of someone who stands at height `y`. */
  storeyOf(y) {
    const { heights } = this;
    return heights.filter((height, n) => n > 0 && y > (heights[n - 1] + height) / 2).length;
  }

  /** The storey whose floor is next below a height. */
  storeyUnder(y) {
    return this.heights.filter((height, n) => n > 0 && y >= height - UNDERFOOT).length;
  }

  /** An entity's box and look at a time, or null while it is not there. */
  stateOf(entity, time) {
    return entity ? this.#state(entity, entity.states[lastAt(entity.states, time)]) : null;
  }

  firstStateOf(id) {
    const entity = this.entities.get(id);
    return entity
      ? this.#state(
          entity,
          entity.states.find((row) => row.length > 1),
        )
      : null;
  }

  thingsAt(time, storey) {
    const area = ({ box }) => (box[3] - box[0]) * (box[5] - box[2]);
    return this.atlas.entities
      .map((entity) => this.stateOf(entity, time))
      .filter((thing) => thing && thing.storey <= storey && storey <= thing.topStorey)
      .sort((a, b) => area(b) - area(a));
  }

  /** Where an agent is at a time, and the index of the row of its track that it last passed. */
  whereIs(agent, time) {
    const index = lastAt(agent.track, time);
    if (index < 0) return null;
    const [row, next] = agent.track.slice(index, index + 2);
    const share = next?.[4] === row[4] ? (time - row[0]) / (next[0] - row[0]) : 0;
    const position = [1, 2, 3].map(
      (axis) => row[axis] + (share && share * (next[axis] - row[axis])),
    );
    return { index, position, episode: row[4], storey: this.storeyOf(position[1]) };
  }

  #state({ id, states }, row) {
    if (!row || row.length === 1) return null;
    const box = metres(row.slice(2));
    const storey = this.storeyUnder(box[1]);
    const topStorey = Math.max(storey, this.storeyUnder(box[4] - 1));
    const [look, first] = [row, states.find((each) => each.length > 1)].map(
      (each) => this.looks[each[1]],
    );
    const changed = look.properties !== first.properties;
    return { id, box, position: centreOf(box), storey, topStorey, changed, ...look };
  }

  #locate(finding) {
    const time = this.atlas.faults[finding.id] ?? finding.time;
    const suspects = [...finding.entities, finding.uses.at(-1)];
    const thing = suspects
      .map((id) => this.stateOf(this.entities.get(id), time) ?? this.firstStateOf(id))
      .find(Boolean);
    if (thing) return { ...finding, time, position: thing.position, storey: thing.storey };
    const met = this.agents[0] && this.whereIs(this.agents[0], time)?.position;
    const position = finding.uses.length ? (finding.edge ?? finding.route.at(-1) ?? met) : null;
    return { ...finding, time, position, storey: position && this.storeyOf(position[1]) };
  }

  #outline({ height, cells }) {
    const { origin, pitch } = this.atlas;
    const [floor, unreached, walls] = [new Path2D(), new Path2D(), new Path2D()];
    const heat = Array.from({ length: HEAT_LEVELS }, () => new Path2D());
    const corners = [];
    for (const [column, row, inspected, steps] of cells) {
      const [x, z] = [origin[0] + (column - 0.5) * pitch, origin[1] + (row - 0.5) * pitch];
      (inspected || steps ? floor : unreached).rect(x, z, pitch, pitch);
      const level = Math.floor(HEAT_LEVELS * Math.sqrt(steps / this.hottest));
      if (steps) heat[Math.min(level, HEAT_LEVELS - 1)].rect(x, z, pitch, pitch);
      corners.push([x, 0, z], [x + pitch, 0, z + pitch]);
    }
    for (const box of this.atlas.walls.map(metres)) {
      if (box[4] <= height + BODY.low || box[1] >= height + BODY.high) continue;
      walls.rect(box[0], box[2], box[3] - box[0], box[5] - box[2]);
      corners.push(box.slice(0, 3), box.slice(3));
    }
    return { floor, unreached, walls, heat, corners, size: cells.length };
  }
}
