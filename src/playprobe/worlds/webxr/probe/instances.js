// The instances of an InstancedMesh or a BatchedMesh.

import { cached } from "./hooks.js";
import { Piece, shapeOf } from "./shapes.js";
import { multiply } from "./vectors.js";

const MOST_INSTANCES = 2000;
// More are taken for a forest or a swarm, unless the player's ray is tested against them.
const FEW = 64;
const MOST_TARGETS = 1000;

const standIns = new WeakMap();

/** The objects that the app has tested a ray of the player's against. */
export const rayTargets = new WeakSet();

export const hasInstances = (object) => Boolean(object.isInstancedMesh || object.isBatchedMesh);

// three.js has renamed these fields twice.
const recordsOf = (batch) => batch._instanceInfo ?? batch._drawInfo ?? batch._active;
const rangesOf = (batch) => batch._geometryInfo ?? batch._drawRanges;

export const countOf = (object) =>
  Math.min(object.isBatchedMesh ? recordsOf(object).length : object.count, MOST_INSTANCES);

/** Its matrix in the mesh, and the part of the geometry that it draws. Null if it is hidden. */
function instanceOf(object, n) {
  const data = object.isBatchedMesh
    ? object._matricesTexture.image.data
    : object.instanceMatrix.array;
  const matrix = [...data.subarray(16 * n, 16 * n + 16)];
  // An app hides an instance by scaling it to nothing.
  if (!matrix.slice(0, 11).some(Boolean)) return null;
  if (!object.isBatchedMesh) return { matrix };
  const record = recordsOf(object)[n];
  const { active = record, visible = object._visibility?.[n], geometryIndex = n } = record;
  return active && visible ? { matrix, range: rangesOf(object)[geometryIndex] } : null;
}

/** Null for an instance that is hidden. */
export function pieceOf(object, n, anchor = object) {
  const instance = instanceOf(object, n);
  if (!instance) return null;
  const matrix = multiply([...object.matrixWorld.elements], instance.matrix);
  return new Piece(object, shapeOf(object, instance.range), matrix, anchor);
}

/** Changes whenever an instance may have. */
export function revisionOf(object) {
  if (!object.isBatchedMesh) return [object.count, object.instanceMatrix?.version];
  const states = recordsOf(object).flatMap((each) => Object.values(each));
  return [object._matricesTexture.version, ...states, ...(object._visibility ?? [])];
}

/** A node for each instance, if each is to be a thing of its own. That decision stays. */
export function standInsFor(object) {
  const count = countOf(object);
  const isTarget = rayTargets.has(object) && count <= MOST_TARGETS;
  if (!(standIns.has(object) || count <= FEW || isTarget)) return null;
  const nodes = cached(standIns, object, () => []);
  while (nodes.length < Math.min(count, MOST_TARGETS)) {
    const { name, userData } = object;
    const matrixWorld = { elements: [...object.matrixWorld.elements] };
    nodes.push({
      name,
      userData,
      matrixWorld,
      parent: object,
      children: [],
      instance: nodes.length,
    });
  }
  const current = nodes.slice(0, count);
  for (const node of current) node.visible = instanceOf(object, node.instance) !== null;
  return current;
}

export const standInOf = (object, n) => standIns.get(object)?.[n];

/** The colour that an instance multiplies its material's by. */
export function tintOf(object, n) {
  if (object.instanceColor) return object.instanceColor.array.subarray(3 * n, 3 * n + 3);
  return object._colorsTexture?.image.data.subarray(4 * n, 4 * n + 3);
}
