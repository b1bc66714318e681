// The things of the scene that raw controls can name, and where to aim at them.

import { headset, limbs, whereIs } from "./headset.js";
import { labels } from "./panels.js";
import { isBuilding } from "./pointers.js";
import { hitThing, inSight } from "./solids.js";
import { scenery } from "./things.js";
import { canPointAt } from "./desk.js";
import { centreOf, distance, longestSide, subtract, transform, invert, within } from "./vectors.js";

const MOST_LISTED = 100;
const MOST_PIECES = 12;
const MARKS_ON_A_PIECE = 24;
const LEAST_SCREEN = 0.3;
const SHORT_OF_THE_END = 0.999;

/** Things of one stem are of one type, and `#` says so. */
const nameOf = ({ id, stem = id }) => id.replace(`${stem}_`, `${stem}#`);

/** The large things that neither a look nor a hand gets through. */
export const screens = (except) =>
  scenery.things.filter(
    (thing) => thing !== except && thing.opaque && longestSide(thing.box) >= LEAST_SCREEN,
  );

function markInSight(thing, eye) {
  const others = screens(thing).filter((each) => each.owner !== thing);
  const parts = scenery.things.filter((each) => each === thing || each.owner === thing);
  let glimpse = null;
  for (const piece of parts.flatMap((part) => part.pieces).slice(0, MOST_PIECES)) {
    for (const mark of piece.marks(MARKS_ON_A_PIECE)) {
      const ray = subtract(mark, eye);
      const landing = Math.min(...parts.map((part) => hitThing(part, eye, ray, 2)));
      const end = Math.min(landing, 1) * SHORT_OF_THE_END;
      if (others.some((screen) => hitThing(screen, eye, ray, end) < end)) continue;
      // The middle of a ring is no part of it.
      if (landing < 2) return mark;
      glimpse ??= mark;
    }
  }
  return glimpse;
}

/** The `thing` of that name, if it is in sight, and its `point()` that follows it as it moves. */
export function findTarget(name, spot) {
  const id = name.replace("#", "_");
  const label = labels.get(id);
  const thing = label?.panel ?? scenery.byId.get(id);
  const seen = thing?.present && !thing.avoided && markInSight(thing, whereIs(limbs.head));
  if (!seen) return null;
  const mark = label?.point ?? (spot ? within(thing.box, spot) : seen);
  const local = transform(invert(thing.node.matrixWorld.elements), mark);
  const point = () => {
    const now = transform(thing.node.matrixWorld.elements, local);
    return now.every(Number.isFinite) ? now : mark;
  };
  return { thing, point };
}

export function positionOf(name) {
  const thing = scenery.byId.get(name.replace("#", "_"));
  return thing?.present ? centreOf(thing.box) : null;
}

/** The likeliest first: those that seem usable, and then the nearest. */
export function listThings() {
  const eye = whereIs(limbs.head);
  const seen = new Set(inSight(eye));
  const isWorthTrying = (thing) =>
    seen.has(thing.id) &&
    !thing.avoided &&
    thing.pieces.length &&
    (thing.offer || !isBuilding(thing));
  const things = scenery.things.filter(isWorthTrying).map((thing) => ({
    id: nameOf(thing),
    position: centreOf(thing.box),
    isBody: thing.tangible,
    seemsUsable: Boolean(thing.offer),
  }));
  const written = [...labels.values()].filter(({ panel }) => seen.has(panel.id));
  const all = [
    ...things,
    ...written.map(({ id, point }) => ({ id, position: point, isBody: false, seemsUsable: true })),
  ];
  const farther = (a, b) => distance(a.position, eye) - distance(b.position, eye);
  return all
    .sort((a, b) => b.seemsUsable - a.seemsUsable || farther(a, b))
    .slice(0, MOST_LISTED)
    .map((each) => ({ ...each, isOnScreen: !headset.isFlat || canPointAt(each.position) }));
}
