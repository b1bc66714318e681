// Tells which objects a tap has placed: solid ones that it brought or moved, once they are at rest.

import { cached, lineage } from "../hooks.js";
import { nameOf } from "../names.js";
import { Piece, shapeOf } from "../shapes.js";
import {
  distance,
  dot,
  emptyBox,
  equal,
  grow,
  invert,
  multiply,
  sizeOf,
  transform,
  translation,
} from "../vectors.js";

const STEPS_TO_ANSWER = 10;
const STEPS_AT_REST = 5;
const STEPS_TO_COME_TO_REST = 30;
const [TREMOR, JUMP, THINNEST] = [0.003, 0.1, 0.005];
const ADDITIVE_BLENDING = 2;
const STEPS = [-2, -1, 0, 1, 2];
const COMPASS = STEPS.flatMap((x) => STEPS.flatMap((y) => STEPS.map((z) => [x, y, z])));

const outlines = new WeakMap();

/** The vertices of a shape that lie farthest in some direction. */
function outlineOf(shape) {
  return cached(outlines, shape, () => {
    const points = [...new Map(shape.triangles.flat().map((at) => [String(at), at])).values()];
    if (points.length <= COMPASS.length) return points;
    const farthest = (way) => points.reduce((a, b) => (dot(b, way) > dot(a, way) ? b : a));
    return [...new Set(COMPASS.map(farthest))];
  });
}

const isSolid = (material) =>
  material.visible &&
  material.colorWrite &&
  !material.isShadowMaterial &&
  material.blending !== ADDITIVE_BLENDING &&
  (!material.transparent || material.opacity > 0.9);

function piecesOf(root, isNamed) {
  const pieces = [];
  root.traverseVisible((object) => {
    if (!object.isMesh || !(isNamed || [object.material].flat().some(isSolid))) return;
    const piece = new Piece(object, shapeOf(object), [...object.matrixWorld.elements]);
    if (piece.shape.count && !object.isInstancedMesh && !object.isBatchedMesh) pieces.push(piece);
  });
  return pieces.every(({ box }) => box.every(Number.isFinite)) ? pieces : [];
}

/** Reticles, shadows, labels and panels are. */
function isFlat(root, pieces) {
  const matrix = root.matrixWorld.elements;
  const inward = invert(matrix);
  const points = pieces.flatMap((piece) =>
    outlineOf(piece.shape).map((point) => transform(inward, transform(piece.matrix, point))),
  );
  const isThick = (side, axis) =>
    side * Math.hypot(...matrix.slice(4 * axis, 4 * axis + 3)) >= THINNEST;
  return !sizeOf(points.reduce(grow, emptyBox())).every(isThick);
}

const simplified = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export class Placing {
  /** By node, in the order in which they were placed. Those that are hidden now stay in it. */
  placed = new Map();
  #step = 0;
  #tappedAt = -Infinity;
  #numbers = 0;
  /** Where each node that shows was a step ago, within its parent. */
  #before = null;
  #candidates = new Map();
  /** What moves with no tap, such as a reticle. */
  #restless = new WeakSet();

  constructor(patterns) {
    this.patterns = patterns.map((source) => new RegExp(source, "u"));
  }

  get wasTapped() {
    return this.#step === this.#tappedAt;
  }

  get #isAnswering() {
    return this.#step - this.#tappedAt <= STEPS_TO_ANSWER;
  }

  /** Once after each step. */
  watch(scene, wasTapped) {
    this.#step++;
    if (wasTapped) this.#tappedAt = this.#step;
    const now = new Map();
    const visit = (node, isPart) => {
      if (!node.visible || node.isCamera) return;
      now.set(node, translation(node.matrix.elements));
      if (!isPart && this.#before && node !== scene) this.#consider(node, now.get(node));
      const isWhole = this.placed.has(node) || this.#candidates.has(node);
      for (const child of node.children) visit(child, isPart || isWhole);
    };
    visit(scene, false);
    this.#before = now;
    for (const [node, candidate] of this.#candidates) this.#settle(node, candidate);
    for (const node of this.placed.keys()) if (!node.parent) this.placed.delete(node);
  }

  /** Those that show, each with its pieces. */
  present() {
    return [...this.placed]
      .filter(([node]) => this.#before.has(node))
      .map(([node, object]) => Object.assign(object, { pieces: this.#piecesOf(node) }))
      .filter(({ pieces }) => pieces.length);
  }

  /** What the world is told of one. `frame` takes the app's coordinates to the room's. */
  recordOf(object, frame) {
    const { number, node, pieces } = object;
    const matrices = pieces.map((piece) => multiply(frame, piece.matrix));
    const placement = matrices.flat().map((part) => Math.round(part * 1e3) + 0);
    const hasChanged = !equal(placement, object.placement ?? []);
    // A move that a later tap began is that tap's for as long as it goes on.
    const mayAnswer = this.#isAnswering && this.#tappedAt > object.since;
    object.answers = mayAnswer || (object.answers && hasChanged);
    object.placement = placement;
    const record = { number, name: nameOf(node) ?? "", answers: Boolean(object.answers) };
    if (!hasChanged) return record;
    const root = multiply(frame, node.matrixWorld.elements);
    const parts = matrices.map((matrix, n) => ({
      points: outlineOf(pieces[n].shape).map((point) => transform(matrix, point)),
      axes: [0, 4, 8].map((column) => matrix.slice(column, column + 3)),
    }));
    return { ...record, shape: { origin: translation(root), up: root.slice(4, 7), parts } };
  }

  #piecesOf(node) {
    return piecesOf(node, this.patterns.length > 0);
  }

  #consider(node, position) {
    if (this.placed.has(node) || this.#candidates.has(node)) return;
    const before = this.#before.get(node);
    const moved = before ? distance(before, position) : Infinity;
    const holdsPlaced = () => [...this.placed.keys()].some((each) => lineage(each).includes(node));
    const isEligible = this.patterns.length
      ? this.patterns.some((pattern) => pattern.test(simplified(nameOf(node) ?? "")))
      : !this.#restless.has(node);
    if (!this.#isAnswering) {
      if (before && moved > TREMOR) this.#restless.add(node);
    } else if (moved > JUMP && isEligible && !holdsPlaced()) {
      this.#candidates.set(node, { since: this.#step, stillSince: this.#step, state: null });
    }
  }

  #settle(node, candidate) {
    if (!this.#before.has(node)) return void this.#candidates.delete(node);
    const state = [...translation(node.matrixWorld.elements), ...node.scale.toArray()];
    if (!state.every((part, i) => Math.abs(part - candidate.state?.[i]) <= TREMOR))
      Object.assign(candidate, { state, stillSince: this.#step });
    if (this.#step - candidate.stillSince >= STEPS_AT_REST) {
      this.#candidates.delete(node);
      const pieces = this.#piecesOf(node);
      if (pieces.length && (this.patterns.length || !isFlat(node, pieces)))
        this.placed.set(node, { node, number: ++this.#numbers, since: candidate.since });
    } else if (this.#step - candidate.since > STEPS_TO_COME_TO_REST) {
      this.#candidates.delete(node);
      this.#restless.add(node);
    }
  }
}
