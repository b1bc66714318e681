// Points are [x, y, z], turns are quaternions [x, y, z, w], and matrices are affine and column-major.

export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a, factor) => a.map((part) => part * factor);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const norm = (a) => Math.sqrt(dot(a, a));
export const distance = (a, b) => norm(subtract(a, b));
export const unit = (a) => scale(a, 1 / Math.hypot(...a));
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
export const equal = (a, b) => a.length === b.length && a.every((x, i) => Object.is(x, b[i]));

export const transformDirection = (m, [x, y, z]) => [
  m[0] * x + m[4] * y + m[8] * z,
  m[1] * x + m[5] * y + m[9] * z,
  m[2] * x + m[6] * y + m[10] * z,
];
export const translation = (m) => [m[12], m[13], m[14]];
export const transform = (m, point) => add(transformDirection(m, point), translation(m));

export const multiply = (a, b) => [
  ...[0, 4, 8].flatMap((column) => [...transformDirection(a, b.slice(column, column + 3)), 0]),
  ...transform(a, translation(b)),
  1,
];

export function invert(m) {
  const [x, y, z] = [0, 4, 8].map((column) => m.slice(column, column + 3));
  const volume = dot(x, cross(y, z));
  const rows = [cross(y, z), cross(z, x), cross(x, y)].map((row) => scale(row, 1 / volume));
  const linear = [0, 1, 2].flatMap((i) => [rows[0][i], rows[1][i], rows[2][i], 0]);
  return [...linear, ...scale(transformDirection(linear, translation(m)), -1), 1];
}

export const reversed = ([x, y, z, w]) => [-x, -y, -z, w];

export function rotate(turn, point) {
  const twice = scale(cross(turn, point), 2);
  return add(add(point, scale(twice, turn[3])), cross(turn, twice));
}

/** The turn `b` followed by the turn `a`. */
export function compose(a, b) {
  const axis = add(add(scale(a, b[3]), scale(b, a[3])), cross(a, b));
  return [...axis, a[3] * b[3] - dot(a, b)];
}

/** The shortest turn from one unit vector to another. */
export const turnBetween = (from, to) => unit([...cross(from, to), 1 + dot(from, to)]);

/** The turn without roll that points -z along a direction. */
export function facing([x, y, z]) {
  const yaw = Math.atan2(-x, -z) / 2;
  const pitch = Math.atan2(y, Math.hypot(x, z)) / 2;
  return compose([0, Math.sin(yaw), 0, Math.cos(yaw)], [Math.sin(pitch), 0, 0, Math.cos(pitch)]);
}

export function poseMatrix(position, turn) {
  const axes = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  return [...axes.flatMap((axis) => [...rotate(turn, axis), 0]), ...position, 1];
}

// A box is [lowX, lowY, lowZ, highX, highY, highZ].

export const emptyBox = () => [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
export const sizeOf = (box) => [box[3] - box[0], box[4] - box[1], box[5] - box[2]];
export const longestSide = (box) => Math.max(...sizeOf(box));
export const within = (box, shares) => sizeOf(box).map((side, i) => box[i] + side * shares[i]);
export const centreOf = (box) => within(box, [0.5, 0.5, 0.5]);
export const nearestIn = (box, point) =>
  point.map((at, i) => Math.min(Math.max(at, box[i]), box[i + 3]));
export const touch = (a, b, gap) =>
  [0, 1, 2].every((i) => a[i] - gap <= b[i + 3] && b[i] - gap <= a[i + 3]);
export const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => [n & 1, (n >> 1) & 1, n >> 2]);

export function grow(box, point) {
  for (let i = 0; i < 3; i++) {
    box[i] = Math.min(box[i], point[i]);
    box[i + 3] = Math.max(box[i + 3], point[i]);
  }
  return box;
}

/** Whether `origin + t * direction` is in the box for some t from 0 to `far`. */
export function pierces(box, origin, direction, far) {
  let enter = 0;
  let leave = far;
  for (let i = 0; i < 3; i++) {
    const inverse = 1 / (direction[i] || 1e-30);
    const first = (box[i] - 1e-6 - origin[i]) * inverse;
    const second = (box[i + 3] + 1e-6 - origin[i]) * inverse;
    enter = Math.max(enter, Math.min(first, second));
    leave = Math.min(leave, Math.max(first, second));
    if (!(enter <= leave)) return false;
  }
  return true;
}
