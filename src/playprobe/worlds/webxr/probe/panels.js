// A menu that is drawn on one canvas has no object for each button, so its labels stand for them.

import { writingOn } from "./looks.js";
import { wordsOf } from "./names.js";
import { scenery } from "./things.js";
import { sizeOf, transform, within } from "./vectors.js";

const MOST_LABELS = 40;

/** By id: the `panel` that each is written on, its `text` and its `point` in the world. */
export const labels = new Map();

function labelsOn({ pieces, materials }) {
  if (pieces.length !== 1) return [];
  const [{ shape, matrix }] = pieces;
  if (!shape.isBox || sizeOf(shape.box)[2] > 0) return [];
  return [...writingOn(materials[0])]
    .filter(([, shares]) => shares.every((share) => share > 0 && share < 1))
    .map(([text, [x, y]]) => ({
      text,
      point: transform(matrix, within(shape.box, [x, 1 - y, 0])),
    }));
}

export function readPanels() {
  labels.clear();
  for (const panel of scenery.things.filter((thing) => thing.text && thing.offer)) {
    const written = labelsOn(panel).slice(0, MOST_LABELS);
    if (written.length < 2) continue;
    // Its middle may well be no button.
    panel.offer = "guess";
    for (const [index, label] of panel.avoided ? [] : written.entries()) {
      const id = `${panel.id}_${wordsOf(label.text) || `label_${index + 1}`}`;
      if (!scenery.byId.has(id)) labels.set(id, { ...label, id, panel });
    }
  }
}
