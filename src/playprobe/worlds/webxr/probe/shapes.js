// Triangles: their bounds, rays through them, and the ground that they take up.

import { cached } from "./hooks.js";
import {
  CORNERS,
  add,
  centreOf,
  cross,
  distance,
  dot,
  emptyBox,
  equal,
  grow,
  invert,
  norm,
  pierces,
  scale,
  sizeOf,
  subtract,
  transform,
  transformDirection,
  within,
} from "./vectors.js";

const [FRONT_SIDE, BACK_SIDE] = [0, 1];
const TRIANGLES_IN_A_LEAF = 12;
const MOST_TRIANGLES_OF_A_BOX = 5000;
const FULL_COVER = 0.97;
const MOST_VERTICES_READ_AGAIN = 20_000;
const EVERYTHING = { start: 0, count: Infinity };

const shapes = new WeakMap();

class Shape {
  /** Of a shape that keeps changing, only a sample of the vertices goes into the box. */
  constructor(object, { start, count }, isChanging) {
    const { attributes, index } = object.geometry;
    const { position } = attributes;
    const posed = object.isSkinnedMesh && object.getVertexPosition && object.position.clone();
    const vertex = (i) => {
      if (posed) return object.getVertexPosition(i, posed).toArray();
      return [position.getX(i), position.getY(i), position.itemSize > 2 ? position.getZ(i) : 0];
    };
    const corner = (n) => vertex(index ? index.getX(start + n) : start + n);
    const corners = Math.max(0, Math.min(count, (index ?? position).count - start));
    const [pointAt, points] =
      corners === index?.count ? [vertex, position.count] : [corner, corners];
    const stride = isChanging ? Math.ceil(points / MOST_VERTICES_READ_AGAIN) : 1;
    this.box = emptyBox();
    for (let i = 0; i < points; i += stride) {
      const point = pointAt(i);
      if (point.every(Number.isFinite)) grow(this.box, point);
    }
    if (this.box[0] === Infinity) this.box.fill(0);
    this.isEmpty = !corners;
    this.count = object.isMesh || object.isSprite ? Math.floor(corners / 3) : 0;
    this.triangle = (n) => [0, 1, 2].map((k) => corner(3 * n + k));
  }

  get triangles() {
    return (this.allTriangles ??= Array.from({ length: this.count }, (_, n) => this.triangle(n)));
  }

  get tree() {
    return (this.root ??= branch(this.triangles));
  }

  /** Whether it covers the faces of its bounding box, as a wall or a panel does. */
  get isBox() {
    return (this.boxy ??= this.count <= MOST_TRIANGLES_OF_A_BOX && coversItsBox(this));
  }
}

function coversItsBox({ box, triangles }) {
  const [x, y, z] = sizeOf(box);
  const surface = (x * y + y * z + z * x) * (Math.min(x, y, z) < 1e-6 ? 1 : 2);
  const onAFace = (corners) =>
    box.some((bound, i) => corners.every((corner) => Math.abs(corner[i % 3] - bound) < 1e-5));
  const area = ([a, b, c]) => norm(cross(subtract(b, a), subtract(c, a))) / 2;
  return triangles.filter(onAFace).reduce((sum, t) => sum + area(t), 0) > FULL_COVER * surface;
}

/** A text of troika's is one small square, which a shader copies to each letter. */
export const isLettering = (object) => "textRenderInfo" in object;

function panelAround([left, bottom, right, top]) {
  const xs = [left, right, right, left, right, left];
  const ys = [bottom, bottom, top, bottom, top, top];
  const position = { count: 6, itemSize: 2, getX: (i) => xs[i], getY: (i) => ys[i] };
  return { isMesh: true, geometry: { attributes: { position } } };
}

/** Of the part of its geometry that an object draws. */
export function shapeOf(object, batchRange) {
  const { geometry } = object;
  const { position } = geometry.attributes;
  const bounds = isLettering(object) && (object.textRenderInfo?.blockBounds ?? null);
  const range = batchRange ?? geometry.drawRange ?? EVERYTHING;
  const versions = [position.version ?? position.data?.version, geometry.index?.version];
  const basis = [position, ...versions, range.start, range.count, bounds];
  const known = cached(
    shapes,
    batchRange ?? (object.isSkinnedMesh ? object : geometry),
    () => ({}),
  );
  if (!known.basis || !equal(known.basis, basis)) {
    const part = bounds === null ? { start: 0, count: 0 } : range;
    const shape = bounds
      ? new Shape(panelAround(bounds), EVERYTHING)
      : new Shape(object, part, Boolean(known.basis));
    Object.assign(known, { basis, shape });
  }
  return known.shape;
}

/** A node of a bounding volume hierarchy. It is split when a ray first enters it. */
function branch(triangles) {
  const box = emptyBox();
  for (const corners of triangles) for (const corner of corners) grow(box, corner);
  return { box, triangles, halves: null };
}

function split({ box, triangles }) {
  const size = sizeOf(box);
  const axis = size.indexOf(Math.max(...size));
  const middle = ([a, b, c]) => a[axis] + b[axis] + c[axis];
  const sorted = triangles.toSorted((a, b) => middle(a) - middle(b));
  const half = sorted.length >> 1;
  return [branch(sorted.slice(0, half)), branch(sorted.slice(half))];
}

function hitTriangle([a, b, c], origin, direction, side) {
  const [ab, ac] = [subtract(b, a), subtract(c, a)];
  const across = cross(direction, ac);
  const frontal = dot(ab, across);
  if (!frontal || side === (frontal < 0 ? FRONT_SIDE : BACK_SIDE)) return Infinity;
  const offset = subtract(origin, a);
  const up = cross(offset, ab);
  const [u, v, t] = [dot(offset, across), dot(direction, up), dot(ac, up)].map((n) => n / frontal);
  return u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9 && t >= 0 ? t : Infinity;
}

function hitBranch(node, origin, direction, far, side) {
  if (!pierces(node.box, origin, direction, far)) return far;
  if (node.triangles.length <= TRIANGLES_IN_A_LEAF) {
    return node.triangles.reduce(
      (t, corners) => Math.min(t, hitTriangle(corners, origin, direction, side)),
      far,
    );
  }
  node.halves ??= split(node);
  return node.halves.reduce((t, half) => hitBranch(half, origin, direction, t, side), far);
}

/** A shape at a place in the world. */
export class Piece {
  /** `anchor` is the node that it moves with. */
  constructor(object, shape, matrix, anchor = object) {
    Object.assign(this, { object, shape, matrix, anchor });
    const corners = CORNERS.map((corner) => transform(matrix, within(shape.box, corner)));
    this.box = corners.reduce(grow, emptyBox());
  }

  /** The least t below `far` at which `origin + t * direction` is on the surface, or `far`. */
  hit(origin, direction, far) {
    if (this.object.isSprite) {
      // It turns to face whoever looks.
      const t = dot(subtract(centreOf(this.box), origin), direction) / dot(direction, direction);
      const miss = distance(add(origin, scale(direction, t)), centreOf(this.box));
      return t > 0 && miss < sizeOf(this.box)[1] / 2 ? Math.min(t, far) : far;
    }
    if (!this.shape.count || !pierces(this.box, origin, direction, far)) return far;
    const inverse = (this.inverse ??= invert(this.matrix));
    const ray = [transform(inverse, origin), transformDirection(inverse, direction)];
    return hitBranch(this.shape.tree, ...ray, far, [this.object.material].flat()[0]?.side);
  }

  /** Points to aim at: the centre, then some spread over the surface, for rings have holes. */
  *marks(most) {
    yield centreOf(this.box);
    const { count } = this.shape;
    const weights =
      count * 2 < most
        ? [
            [1, 1, 1],
            [7, 1, 1],
            [1, 7, 1],
            [1, 1, 7],
          ]
        : [[1, 1, 1]];
    for (const shares of weights) {
      for (let n = 0; n < count; n += Math.max(1, count / most)) {
        const corners = this.shape.triangle(Math.floor(n));
        const sum = corners.map((corner, k) => scale(corner, shares[k])).reduce(add);
        yield transform(this.matrix, scale(sum, 1 / (shares[0] + shares[1] + shares[2])));
      }
    }
  }

  /** The line segments in which level planes cut the surface, each with its plane's index. */
  *slices(heights) {
    const m = this.matrix;
    const heightOf = (at) => m[1] * at[0] + m[5] * at[1] + m[9] * at[2] + m[13];
    for (const local of this.shape.triangles) {
      // Few triangles are cut, and a large thing that turns is sliced anew at every step.
      const first = heightOf(local[0]);
      const second = heightOf(local[1]);
      const third = heightOf(local[2]);
      const [low, high] = [Math.min(first, second, third), Math.max(first, second, third)];
      if (!heights.some((y) => low <= y && y <= high)) continue;
      const corners = local.map((corner) => transform(m, corner));
      for (const [level, y] of heights.entries()) {
        const ends = corners.flatMap((a, k) => {
          const b = corners[(k + 1) % 3];
          return a[1] < y === b[1] < y
            ? []
            : [add(a, scale(subtract(b, a), (y - a[1]) / (b[1] - a[1])))];
        });
        if (ends.length) yield [level, ...ends];
      }
    }
  }
}
