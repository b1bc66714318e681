// Ids that people can read, and that are the same in every run.

import { lineage } from "./hooks.js";
import { colourOf, writingOn } from "./looks.js";
import { isLettering } from "./shapes.js";

const LONGEST_NAME = 40;
const HUES = [
  [15, "red"],
  [45, "orange"],
  [70, "yellow"],
  [165, "green"],
  [200, "cyan"],
  [260, "blue"],
  [300, "purple"],
  [345, "pink"],
  [360, "red"],
];

export const tidy = (name) =>
  String(name ?? "")
    .replace(/[^\p{L}\p{N}_-]+/gu, "_")
    .replace(/^_+|_+$/g, "")
    .slice(0, LONGEST_NAME)
    .toWellFormed();

export const nameOf = (node) => (node.el?.object3D === node ? node.el.id : node.name);

function colourWord(colour) {
  const hex = colour.getHex();
  const [r, g, b] = [hex >> 16, (hex >> 8) & 255, hex & 255];
  const [most, least] = [Math.max(r, g, b), Math.min(r, g, b)];
  if (most - least < 30) return most < 50 ? "black" : most > 215 ? "white" : "grey";
  const hue = (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI;
  return HUES.find(([limit]) => (hue + 360) % 360 <= limit)[1];
}

export function kindOf({ el, drawn: [object] }) {
  const primitive = el?.components.geometry?.data?.primitive;
  if (primitive) return primitive;
  if (el)
    return el.localName === "a-entity"
      ? object
        ? "model"
        : "text"
      : el.localName.replace(/^a-/, "");
  if (isLettering(object)) return "text";
  if (!object.isMesh) return object.isSprite ? "sprite" : object.isPoints ? "points" : "line";
  return object.geometry.type.replace(/(Buffer)?Geometry$/, "").toLowerCase() || "mesh";
}

/** The run's passwords and tokens. They are masked later, but only where they are still whole. */
export const secrets = [];

export const without = (values, text) =>
  values.reduce((rest, value) => rest.replaceAll(value, "***"), text);

const isTornApart = (value) => /\p{L}/u.test(value) && /\P{L}/u.test(value);
const inLowerCase = (text) => text.toLowerCase();

/** Numbers are left out, because those in labels tend to change. */
export const wordsOf = (text) =>
  tidy(
    without(secrets.filter(isTornApart).map(inLowerCase), inLowerCase(text))
      .match(/\p{L}+/gu)
      ?.slice(0, 4)
      .join(" "),
  );

/** Its own name; else the words on it; else its colour and shape, after the group that it is in. */
function stemOf(thing) {
  const own = tidy(nameOf(thing.node));
  if (own) return own;
  if (thing.materials.some((material) => writingOn(material).size > 2)) return "panel";
  const words = wordsOf(thing.label);
  if (words) return words;
  const group = lineage(thing.node).slice(1, -1).map(nameOf).map(tidy).find(Boolean);
  const material = thing.materials.find((each) => each.color?.isColor);
  const colour = material && colourOf(thing, material);
  return [group ?? (colour && colourWord(colour)), tidy(thing.kind)].filter(Boolean).join("_");
}

/** Newcomers take the first free id of their stem, so what respawns gets its old id again. */
export function christen(newcomers, byId) {
  const counts = new Map();
  for (const thing of newcomers) {
    if (!thing.id || byId.has(thing.id)) {
      const stem = (thing.stem ??= stemOf(thing));
      let count = counts.get(stem) ?? 0;
      do thing.id = ++count > 1 ? `${stem}_${count}` : stem;
      while (byId.has(thing.id));
      counts.set(stem, count);
    }
    byId.set(thing.id, thing);
  }
}
