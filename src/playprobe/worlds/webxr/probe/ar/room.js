// A scanned room: rays through it, its picture, and its planes and meshes as WebXR gives them.

import { CORNERS, add, cross, dot, invert, scale, subtract, transform, unit } from "../vectors.js";

const NEAR = 0.05;
const SHELL = ["floor", "ceiling", "wall"];
const HUES = { floor: 35, table: 25, couch: 210, furniture: 100 };
const LIGHT = unit([0.3, 1, 0.5]);
const BOX_TRIANGLES = [
  [0, 2, 1, 1, 2, 3],
  [4, 5, 6, 5, 7, 6],
  [0, 1, 4, 1, 5, 4],
  [2, 6, 3, 3, 6, 7],
  [0, 4, 2, 2, 4, 6],
  [1, 3, 5, 3, 7, 5],
].flat();

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;

function planeOf({ label, position, orientation, bounded2D: { offset, extent } }) {
  const polygon = [0, 1, 3, 2, 0].map((n) => {
    const [across, along] = CORNERS[n];
    const [x, z] = [offset.x + across * extent.width, offset.y + along * extent.height];
    return new DOMPointReadOnly(x, 0, z);
  });
  return new IWER.NativePlane(new XRRigidTransform(position, orientation), polygon, label);
}

function meshOf({ label, position, orientation, bounded3D, triangleMesh }) {
  const corner = ([x, y, z]) => {
    const { offset, extent } = bounded3D;
    return [offset.x + x * extent.width, offset.y + y * extent.height, offset.z + z * extent.depth];
  };
  return new IWER.NativeMesh(
    new XRRigidTransform(position, orientation),
    new Float32Array(bounded3D ? CORNERS.flatMap(corner) : bytesOf(triangleMesh.vertices)),
    new Uint32Array(bounded3D ? BOX_TRIANGLES : bytesOf(triangleMesh.indices)),
    label,
  );
}

/** The part of a polygon that is in front of the camera. */
function clipped(corners) {
  return corners.flatMap((a, n) => {
    const b = corners[(n + 1) % corners.length];
    const crossing = add(a, scale(subtract(b, a), (-NEAR - a[2]) / (b[2] - a[2])));
    return [...(a[2] < -NEAR ? [a] : []), ...(a[2] < -NEAR === b[2] < -NEAR ? [] : [crossing])];
  });
}

export class Room {
  constructor({ floor, faces, scan }) {
    this.floor = floor;
    this.faces = faces.map((face) => ({ ...face, normal: unit(cross(face.across, face.along)) }));
    this.planes = new Set(scan.filter((item) => item.bounded2D).map(planeOf));
    this.meshes = new Set(scan.filter((item) => !item.bounded2D).map(meshOf));
  }

  /** The nearest face that a ray meets from the front, and at how many of its lengths. */
  hit(origin, direction) {
    let nearest = null;
    for (const { corner, across, along, normal } of this.faces) {
      const closing = dot(direction, normal);
      const t = (dot(corner, normal) - dot(origin, normal)) / closing;
      if (!(closing < 0 && t > 0 && t < (nearest?.t ?? Infinity))) continue;
      const point = add(origin, scale(direction, t));
      const isWithin = (side) => {
        const share = dot(subtract(point, corner), side) / dot(side, side);
        return share >= 0 && share <= 1;
      };
      if (isWithin(across) && isWithin(along)) nearest = { t, point, normal };
    }
    return nearest;
  }

  /** Draw it on a 2D canvas as a camera with this pose and upright angle would see it. */
  paint(canvas, pose, radians) {
    const pen = canvas.getContext("2d");
    const [view, focal] = [invert(pose), canvas.height / 2 / Math.tan(radians / 2)];
    const eye = pose.slice(12, 15);
    const order = ({ kind, corner, across, along }) => {
      const centre = add(corner, scale(add(across, along), 0.5));
      // The floor first, then the walls before what hangs on them, then the furniture from afar.
      const shell = SHELL.indexOf(kind);
      if (shell < 0) return -Math.hypot(...subtract(centre, eye));
      return -1e6 + 1e3 * shell - Math.hypot(...cross(across, along));
    };
    pen.fillStyle = "#bbb";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.strokeStyle = "#0004";
    const facing = this.faces.filter(
      ({ corner, normal }) => dot(subtract(eye, corner), normal) > 0,
    );
    for (const face of facing.sort((a, b) => order(a) - order(b))) {
      const { kind, corner, across, along, normal } = face;
      const corners = [[0, 0, 0], across, add(across, along), along].map((at) => add(corner, at));
      pen.beginPath();
      for (const [x, y, z] of clipped(corners.map((point) => transform(view, point)))) {
        pen.lineTo(canvas.width / 2 - (focal * x) / z, canvas.height / 2 + (focal * y) / z);
      }
      pen.closePath();
      const lightness = (kind === "table" ? 48 : 68) + 10 * dot(normal, LIGHT);
      pen.fillStyle = `hsl(${HUES[kind] ?? 0} ${kind in HUES ? 18 : 0}% ${lightness}%)`;
      pen.fill();
      pen.stroke();
    }
  }
}
