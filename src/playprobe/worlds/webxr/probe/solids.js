// What stands in the player's way, and what hides things from the player.

import { beat } from "./signals.js";
import { scenery } from "./things.js";
import {
  CORNERS,
  add,
  centreOf,
  distance,
  equal,
  longestSide,
  nearestIn,
  pierces,
  scale,
  sizeOf,
  subtract,
  transformDirection,
  within,
} from "./vectors.js";

// Above the feet: knees, waist and eyes. What the last one cuts hides the floor behind it.
const BODY_HEIGHTS = [0.45, 1.0, 1.55];
const [STEP_OVER, HEADROOM] = [0.3, 1.7];
const LEAST_SOLID = 0.45;
const CRATE_METRES = 1.2;
const LEAST_SCREEN = 0.3;
const LONGEST_SLICE = 200;
const GLANCES = CORNERS.map((corner) => corner.map((share) => 0.1 + 0.8 * share));

/** Whether the box around it is a fair outline of it. */
function fillsItsBox({ box, pieces }) {
  const [width, , depth] = sizeOf(box);
  if (Math.max(width, depth) <= CRATE_METRES) return true;
  const isAligned = ({ shape, matrix }) =>
    sizeOf(shape.box).every((side, axis) => {
      const edge = transformDirection(
        matrix,
        [0, 1, 2].map((i) => (i === axis ? side : 0)),
      );
      return edge.map(Math.abs).sort((a, b) => a - b)[1] < 0.1;
    });
  const spansAll = (piece) => piece.box.every((bound, i) => Math.abs(bound - box[i]) < 0.15);
  return pieces.some((piece) => spansAll(piece) && piece.shape.isBox && isAligned(piece));
}

/** "box" if its box bars the way, "outline" if its triangles do, or null. */
export function solidityOf(thing, [x, y, z]) {
  const { box, pieces, tangible } = thing;
  const inTheWay = tangible && box[4] > y + STEP_OVER && box[1] < y + HEADROOM;
  if (!inTheWay || longestSide(box) < LEAST_SOLID) return null;
  if (!pieces.some(({ object, shape }) => object.isMesh && shape.count)) return null;
  const inside = Math.min(x - box[0], box[3] - x, z - box[2], box[5] - z) > 0;
  // A box that the player has stood in is a room.
  thing.isRoom ||= inside && Math.min(sizeOf(box)[0], sizeOf(box)[2]) > CRATE_METRES;
  return !thing.isRoom && fillsItsBox(thing) ? "box" : "outline";
}

/** The cells of a region that its surface passes through: [column, row, whether at eye height]. */
export function outlineOf(thing, level, region, cell) {
  const cells = new Map();
  const heights = BODY_HEIGHTS.map((height) => level + height);
  const cut = thing.pieces.filter(({ box }) => box[4] > heights[0] && box[1] < heights.at(-1));
  for (const piece of cut.filter(({ object }) => object.isMesh)) {
    beat();
    for (const [height, from, to] of piece.slices(heights)) {
      if (!pierces(region, from, subtract(to, from), 1)) continue;
      const samples = Math.ceil((Math.min(distance(from, to), LONGEST_SLICE) * 4) / cell) || 1;
      for (let n = 0; n <= samples; n++) {
        const [x, , z] = add(from, scale(subtract(to, from), n / samples));
        const at = [Math.round(x / cell), Math.round(z / cell)];
        const hides = thing.opaque && height === heights.length - 1;
        if (hides || !cells.has(String(at))) cells.set(String(at), [...at, hides]);
      }
    }
  }
  return [...cells.values()];
}

/** The least t below `far` at which a ray meets a thing, or `far`. */
export function hitThing(thing, origin, direction, far) {
  if (!thing.drawn[0]?.isSprite && !pierces(thing.box, origin, direction, far)) return far;
  return thing.pieces.reduce((t, piece) => piece.hit(origin, direction, t), far);
}

/** Whether a hand is in a closed box along with its target. From within, no face would stop it. */
export function shutsIn({ box, pieces, opaque }, hand, target) {
  const isInside = (point) => equal(nearestIn(box, point), point);
  const isCrate = opaque && longestSide(box) <= CRATE_METRES && pieces[0]?.shape.isBox;
  return isCrate && [hand, target.box.slice(0, 3), target.box.slice(3)].every(isInside);
}

const lastSight = { from: [], ids: [] };

/** The ids of the things that some part of can be seen, in any direction. */
export function inSight(eye) {
  const from = [...eye, scenery.revision];
  if (equal(from, lastSight.from)) return lastSight.ids;
  const present = scenery.things.filter((thing) => thing.present);
  const screens = present.filter((thing) => thing.opaque && longestSide(thing.box) >= LEAST_SCREEN);
  const isSeen = (thing) => {
    beat();
    const isClear = (point) => {
      const ray = subtract(point, eye);
      const far = 1 - 0.005 / distance(point, eye);
      const hides = (screen) => screen && screen !== thing && hitThing(screen, eye, ray, far) < far;
      // What hid it a moment ago most likely hides it still.
      if (!(
        thing.screen?.opaque &&
        scenery.byId.get(thing.screen.id) === thing.screen &&
        hides(thing.screen)
      )) {
        thing.screen = screens.find(hides);
      }
      return !thing.screen;
    };
    const { box } = thing;
    return (
      isClear(centreOf(box)) ||
      isClear(nearestIn(box, eye).map((at, i) => 0.9 * at + 0.1 * centreOf(box)[i])) ||
      GLANCES.some((shares) => isClear(within(box, shares)))
    );
  };
  Object.assign(lastSight, { from, ids: present.filter(isSeen).map((thing) => thing.id) });
  return lastSight.ids;
}
