// Narrows the app's raycasts to the triangles near the ray. three.js tries all of a mesh's, so an
// A-Frame cursor spends most of each frame on the sky and the ground.

import { withValues } from "./hooks.js";
import {
  emptyBox,
  equal,
  grow,
  invert,
  pierces,
  transform,
  transformDirection,
} from "./vectors.js";

const LEAST_CORNERS = 600;
const CORNERS_IN_A_RUN = 96;

const known = new WeakMap();

/** Whether the prototype is that of three.js's plain mesh, whose raycast has no hidden state. */
export const isPlainMesh = (owner) => Object.hasOwn(Object.getPrototypeOf(owner) ?? {}, "traverse");

function boxesOfRuns(position, index) {
  const boxes = [];
  for (let corner = 0; corner < (index ?? position).count; corner++) {
    if (corner % CORNERS_IN_A_RUN === 0) boxes.push(emptyBox());
    const i = index ? index.getX(corner) : corner;
    grow(boxes.at(-1), [position.getX(i), position.getY(i), position.getZ(i)]);
  }
  return boxes;
}

/** A geometry gets them once it has stayed the same from one raycast to the next. */
function boxesOf(geometry) {
  const { index } = geometry;
  const position = geometry.attributes?.position;
  if (!((index ?? position)?.count >= LEAST_CORNERS)) return null;
  const basis = [position, position.version ?? position.data?.version, index, index?.version];
  const last = known.get(geometry);
  if (last && equal(last.basis, basis)) return (last.boxes ??= boxesOfRuns(position, index));
  known.set(geometry, { basis });
  return null;
}

/** The engine's own code finds the hits, so they are the same as ever, and in the same order. */
export function castNarrowly(raycast, mesh, raycaster, hits) {
  const { geometry } = mesh;
  const isRigid = mesh.type === "Mesh" && !mesh.isInstancedMesh && !mesh.morphTargetInfluences;
  const boxes = isRigid && geometry?.drawRange?.start === 0 && raycaster?.ray && boxesOf(geometry);
  if (!boxes) return raycast.call(mesh, raycaster, hits);
  const inverse = invert(mesh.matrixWorld.elements);
  const origin = transform(inverse, raycaster.ray.origin.toArray());
  const direction = transformDirection(inverse, raycaster.ray.direction.toArray());
  const drawn = geometry.drawRange;
  for (let run = 0; run < boxes.length; run++) {
    if (!pierces(boxes[run], origin, direction, Infinity)) continue;
    const start = run * CORNERS_IN_A_RUN;
    const count = Math.min(CORNERS_IN_A_RUN, drawn.count - start);
    withValues(geometry, { drawRange: { start, count } }, () =>
      raycast.call(mesh, raycaster, hits),
    );
  }
  return undefined;
}
