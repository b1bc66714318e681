// What has changed since the last report, in the form that the Python side reads.

import { breedOf } from "./breeds.js";
import { effects, notes } from "./effects.js";
import { feet, limbs, whereIs } from "./headset.js";
import { finishOf, looksOf, stateOf } from "./looks.js";
import { labels } from "./panels.js";
import { inSight, outlineOf, solidityOf } from "./solids.js";
import { hasScene, stage } from "./stage.js";
import { scenery } from "./things.js";
import { equal, sizeOf } from "./vectors.js";

const NEW_LEVEL = 0.5;
const WALL_METRES = [1.5, 2.5];

const told = {
  records: new Map(),
  outlines: new Map(),
  sight: [],
  level: null,
  centre: null,
  materials: new WeakSet(),
};
const millimetres = (metres) => Math.round(metres * 1000) / 1000;

function drain(set) {
  const items = [...set];
  set.clear();
  return items;
}

/** A wall or a floor that the app's ray or a hand merely runs into. It is tried, and not counted. */
function isScenery({ offer, box, text, isListenedTo }) {
  const [, second, longest] = sizeOf(box).sort((a, b) => a - b);
  const isLarge = second >= WALL_METRES[0] && longest >= WALL_METRES[1];
  return offer === "guess" && isLarge && !text && !isListenedTo;
}

function recordOf(thing, solidity) {
  const { id, kind, present, opaque, offer, avoided } = thing;
  if (offer && avoided) notes.add(`${id} is never used, because \`avoid\` matches it.`);
  return {
    id,
    kind: isScenery(thing) ? "scenery" : kind,
    present,
    opaque,
    box: thing.box.map(millimetres),
    blocks: solidity === "box",
    breed: offer ? breedOf(thing) : "",
    offer: avoided ? null : offer,
    handling: avoided ? [] : (thing.handling ?? []),
    looks: looksOf(thing),
    state: stateOf(thing),
  };
}

const labelRecord = ({ id, text, point }) => ({
  id,
  kind: "label",
  present: true,
  opaque: false,
  box: [...point, ...point].map(millimetres),
  blocks: false,
  offer: "guess",
  looks: { text: text.toWellFormed() },
  state: {},
});

function noticeFinish(thing) {
  const finish = thing.present ? finishOf(thing) : "";
  if (thing.finish && finish && finish !== thing.finish)
    effects.add(`${thing.id} changed its look`);
  thing.finish = finish;
  const isNovel = (material) => !told.materials.has(material) && told.materials.add(material);
  const drawsItself = (object) =>
    Object.hasOwn(object, "onBeforeRender") || object.isLOD || "text" in object;
  if (thing.present && (thing.materials.filter(isNovel).length || thing.drawn.some(drawsItself))) {
    stage.rehearse = true;
  }
}

export function report({ cell, range }) {
  const [x, y, z] = feet();
  if (told.level === null || Math.abs(y - told.level) > NEW_LEVEL) told.level = millimetres(y);
  // A landscape is outlined only as far as the floor extends, and again if the player gets there.
  if (!told.centre || Math.max(Math.abs(x - told.centre[0]), Math.abs(z - told.centre[2])) > range)
    told.centre = [x, y, z];
  const region = [-1, 1].flatMap((side) => [
    told.centre[0] + side * (range + 1),
    side * Infinity,
    told.centre[2] + side * (range + 1),
  ]);
  const [changed, outlines, outlined] = [[], {}, new Set()];
  const tell = (record) => {
    const json = JSON.stringify(record);
    if (told.records.get(record.id) !== json) changed.push(record);
    told.records.set(record.id, json);
  };
  for (const thing of scenery.things) {
    const solidity = solidityOf(thing, [x, told.level, z]);
    tell(recordOf(thing, solidity));
    noticeFinish(thing);
    if (solidity !== "outline") continue;
    outlined.add(thing.id);
    const basis = [thing.pieces, thing.opaque, told.level, told.centre];
    if (!equal(basis, told.outlines.get(thing.id) ?? []))
      outlines[thing.id] = outlineOf(thing, told.level, region, cell);
    told.outlines.set(thing.id, basis);
  }
  for (const label of labels.values()) tell(labelRecord(label));
  for (const id of told.outlines.keys()) {
    if (!outlined.has(id) && told.outlines.delete(id)) outlines[id] = [];
  }
  const gone = [...told.records.keys()].filter(
    (id) => !scenery.byId.has(id) && !labels.has(id) && told.records.delete(id),
  );
  const things = inSight(whereIs(limbs.head));
  const legible = [...labels.values()].filter(({ panel }) => things.includes(panel.id));
  const sight = [...things, ...legible.map(({ id }) => id)];
  const seen = equal(sight, told.sight) ? null : (told.sight = sight);
  return {
    feet: [x, y, z].map(millimetres),
    hasScene: hasScene(),
    level: told.level,
    changed,
    gone,
    outlines,
    seen,
    effects: drain(effects),
    notes: drain(notes),
  };
}
