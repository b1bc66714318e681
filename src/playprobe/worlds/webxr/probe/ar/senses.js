// What an AR session senses of the room: hit tests, also for transient input, and depth.

import { spy, wrap } from "../hooks.js";
import {
  cross,
  invert,
  norm,
  transform,
  transformDirection,
  translation,
  unit,
} from "../vectors.js";

const [DEPTH_WIDTH, DEPTH_HEIGHT] = [64, 40];
const STRAIGHT = { origin: { x: 0, y: 0, z: 0 }, direction: { x: 0, y: 0, z: -1 } };

const pointOf = ({ x, y, z }) => [x, y, z];
export const roomSpace = (session) => session[IWER.P_SESSION].device[IWER.P_DEVICE].globalSpace;
/** Browsers let an app use a hit after its frame has ended, which IWER's frames refuse. */
const lastingFrame = (session) => new XRFrame(session, 0, true, false, performance.now());

export const matrixOf = (session, space) =>
  lastingFrame(session).getPose(space, roomSpace(session)).transform.matrix;

function hitsAlong(room, session, space, ray) {
  const matrix = matrixOf(session, space);
  const direction = transformDirection(matrix, pointOf(ray.direction));
  const hit = room.hit(transform(matrix, pointOf(ray.origin)), direction);
  if (!hit) return [];
  // Its y is the surface's normal, and its z points back towards the device.
  const side = cross(direction, hit.normal);
  const x = unit(norm(side) > 1e-6 ? side : transformDirection(matrix, [1, 0, 0]));
  const pose = [...x, 0, ...hit.normal, 0, ...cross(x, hit.normal), 0, ...hit.point, 1];
  const spot = new XRSpace(roomSpace(session), pose);
  return [
    {
      getPose: (base) => lastingFrame(session).getPose(spot, base),
      createAnchor: () => lastingFrame(session).createAnchor(new XRRigidTransform(), spot),
    },
  ];
}

export function supplyHitTests(room) {
  const sources = new WeakMap();
  async function request(options) {
    if (!this.enabledFeatures.includes("hit-test"))
      throw new DOMException("The session was not granted hit-test.", "NotSupportedError");
    const source = { cancel: () => void sources.delete(source) };
    sources.set(source, { ...options, offsetRay: options.offsetRay ?? STRAIGHT });
    return source;
  }
  function optionsOf(source) {
    if (sources.has(source)) return sources.get(source);
    throw new DOMException("This is no hit test source, or a cancelled one.", "InvalidStateError");
  }
  XRSession.prototype.requestHitTestSource = request;
  XRSession.prototype.requestHitTestSourceForTransientInput = request;
  XRFrame.prototype.getHitTestResults = function (source) {
    const { space, offsetRay } = optionsOf(source);
    return hitsAlong(room, this.session, space, offsetRay);
  };
  XRFrame.prototype.getHitTestResultsForTransientInput = function (source) {
    const { profile, offsetRay } = optionsOf(source);
    return [...this.session.inputSources]
      .filter(({ profiles }) => profiles.includes(profile))
      .map((inputSource) => ({
        inputSource,
        results: hitsAlong(room, this.session, inputSource.targetRaySpace, offsetRay),
      }));
  };
}

/** Rays are cast only for what the app reads. Where they meet nothing, the depth is 0. */
function depthImage(room, pose, projection) {
  const depthAt = (x, y) => {
    const ray = [(2 * x - 1) / projection[0], (1 - 2 * y) / projection[5], -1];
    return room.hit(translation(pose), transformDirection(pose, ray))?.t ?? 0;
  };
  const pixel = (_, n) =>
    depthAt(
      ((n % DEPTH_WIDTH) + 0.5) / DEPTH_WIDTH,
      (Math.floor(n / DEPTH_WIDTH) + 0.5) / DEPTH_HEIGHT,
    );
  let pixels = null;
  return {
    width: DEPTH_WIDTH,
    height: DEPTH_HEIGHT,
    rawValueToMeters: 1,
    normDepthBufferFromNormView: new XRRigidTransform(),
    get data() {
      return (pixels ??= Float32Array.from({ length: DEPTH_WIDTH * DEPTH_HEIGHT }, pixel)).buffer;
    },
    getDepthInMeters(x, y) {
      if (Math.min(x, y) >= 0 && Math.max(x, y) <= 1) return depthAt(x, y);
      throw new RangeError("Coordinates in a depth image run from 0 to 1.");
    },
  };
}

/** `onFrame` is given the canvas behind the app's in each frame. */
export function installSenses(device, room, onFrame) {
  let last = {};
  const imageFor = (pose, projection) => {
    if (last.pose !== String(pose))
      last = { pose: String(pose), image: depthImage(room, [...pose], [...projection]) };
    return last.image;
  };
  // IWER's own module has the same members, but draws the whole scan in every frame.
  device.installSEM(
    class {
      environmentCanvas = document.createElement("canvas");
      trackedPlanes = room.planes;
      trackedMeshes = room.meshes;
      render = () => onFrame(this.environmentCanvas);
      computeDepthBuffer = (view, projection) =>
        device.activeSession?.depthUsage === "gpu-optimized"
          ? imageFor(invert([...view]), projection)
          : null;
    },
  );
  wrap(XRFrame.prototype, "getDepthInformation", (call, { session }, [view]) => {
    call();
    return imageFor(matrixOf(session, device.viewerSpace), view.projectionMatrix);
  });
  // IWER would list a deleted anchor as tracked until the next frame.
  spy(IWER.XRAnchor.prototype, "delete", (anchor) =>
    anchor[IWER.P_ANCHOR].session[IWER.P_SESSION].frameTrackedAnchors.delete(anchor),
  );
  supplyHitTests(room);
}
