// Answers a raycast that repeats an earlier one. The limbs are still in most frames, and without
// this an A-Frame cursor spends half of each step on the triangles of the sky.

import { equal } from "./vectors.js";

const LEAST_CORNERS = 1000;
const RAYS_KEPT = 4;

const answers = new WeakMap();

/** Whether the prototype is that of three.js's plain mesh, whose raycast has no hidden state. */
export const isPlainMesh = (owner) => Object.hasOwn(Object.getPrototypeOf(owner) ?? {}, "traverse");

function questionOf(mesh, raycaster) {
  const { geometry, material } = mesh;
  const { index, attributes, drawRange } = geometry;
  const isWorthIt = (index ?? attributes?.position)?.count >= LEAST_CORNERS;
  if (mesh.type !== "Mesh" || mesh.isInstancedMesh || mesh.morphTargetInfluences || !isWorthIt)
    return null;
  const { ray, near, far } = raycaster;
  const versions = [index, ...Object.values(attributes)].flatMap((each) => [
    each,
    each?.version ?? each?.data?.version,
  ]);
  const sides = [material].flat().map((each) => each?.side);
  const place = [...ray.origin.toArray(), ...ray.direction.toArray(), ...mesh.matrixWorld.elements];
  return [raycaster, near, far, drawRange.start, drawRange.count, ...place, ...versions, ...sides];
}

/** Apps write into the hits that they get. */
const copyOf = (part) =>
  part?.isObject3D || typeof part !== "object" || !part
    ? part
    : (part.clone?.() ??
      Object.fromEntries(Object.entries(part).map(([key, value]) => [key, copyOf(value)])));

export function castOnce(raycast, mesh, raycaster, hits) {
  const question = mesh.geometry && raycaster?.ray && hits && questionOf(mesh, raycaster);
  if (!question) return raycast.call(mesh, raycaster, hits);
  const known = answers.get(mesh) ?? [];
  let answer = known.find((each) => equal(each.question, question));
  if (!answer) {
    answer = { question, hits: [] };
    raycast.call(mesh, raycaster, answer.hits);
    answers.set(mesh, [answer, ...known].slice(0, RAYS_KEPT));
  }
  hits.push(...answer.hits.map(copyOf));
  return undefined;
}
