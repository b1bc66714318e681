// Tells of Babylon's picks as the raycasts that the probe listens in on.

import { casting } from "../casts.js";
import { headset } from "../headset.js";
import { lineage, spy, wrap } from "../hooks.js";
import { buttonAt, buttonsIn, guiOn } from "./gui.js";
import { rightHanded } from "./parts.js";
import { bodyOf, isHeeded, rootOf } from "./twins.js";

const SELECTS = [null, "trigger", "pinch"];

const ownRays = new WeakSet();
const spied = new WeakSet();

class Pick {
  constructor({ origin, direction, length }, scene, hits) {
    const vector = (each) => {
      const [x, y, z] = rightHanded(each.asArray(), scene);
      return { x, y, z, toArray: () => [x, y, z] };
    };
    this.ray = { origin: vector(origin), direction: vector(direction.normalizeToNew()) };
    this.far = length;
    const bodyAt = (hit) => bodyOf(buttonAt(hit) ?? hit.pickedMesh);
    this.distances = new Map(
      hits.filter((hit) => hit?.hit).map((hit) => [bodyAt(hit), hit.distance]),
    );
  }

  test(twins) {
    for (const twin of twins) twin?.raycast(this, []);
  }
}

const isPickable = (mesh) => mesh.isPickable && mesh.isVisible && mesh.isEnabled();

/** Whether the app hears of picks on any mesh. Cameras, GUIs and behaviours listen there too. */
function hearsAll(scene) {
  const behaviors = [...scene.meshes, ...scene.transformNodes].flatMap((node) => node.behaviors);
  const theirs = new Set([...scene.textures, ...behaviors].map((each) => each._pointerObserver));
  const others = scene.onPointerObservable.observers.filter((observer) => !theirs.has(observer));
  return (
    others.length > (scene._inputManager._cameraObserverCount ?? 0) ||
    Boolean(scene.onPointerDown || scene.onPointerUp || scene.onPointerPick)
  );
}

/** Babylon's laser tests every mesh. Those that nothing would hear of are left out. */
export function aimedByLaser(scene, layers) {
  const meshes = [scene, ...layers].flatMap((each) => each.meshes).filter(isPickable);
  const withButtons = (mesh) => [mesh, ...(guiOn(mesh) ? buttonsIn(guiOn(mesh)) : [])];
  const bodies = meshes.flatMap(withButtons).flatMap((source) => bodyOf(source) ?? []);
  const heeded = bodies.filter(isHeeded);
  // An app with no handler at all may still ask what is under the laser.
  const all = heeded.length && !hearsAll(scene) ? heeded : bodies;
  // With its parent tested too, a thing is not taken for singled out by the app.
  return new Set([rootOf(scene), ...all.flatMap(lineage)]);
}

/** Babylon picks only when it must, so the mouse is made to stand in for its laser. */
export function pickUnderMouse(scene, aimed) {
  const pick = scene.pick(scene.pointerX, scene.pointerY);
  if (!pick?.ray) return;
  const { direction } = pick.ray;
  const origin = scene.activeCamera.globalPosition;
  new Pick({ origin, direction, length: Infinity }, scene, [pick]).test(aimed);
}

function watchOwnPicks(scene) {
  for (const name of ["pickWithRay", "multiPickWithRay"]) {
    wrap(scene, name, (call, _scene, args) => {
      const [ray, accepts = isPickable] = args;
      if (ownRays.has(ray) || !accepts) return call();
      const tested = [];
      args[1] = (mesh, ...rest) => accepts(mesh, ...rest) && tested.push(bodyOf(mesh)) > 0;
      const result = call();
      new Pick(ray, scene, [result].flat()).test(tested);
      return result;
    });
  }
}

/** A bundle keeps the class of rays to itself, and may lack it. */
function watchMeshTests(scene) {
  let kind;
  try {
    kind = Object.getPrototypeOf(scene.activeCamera.getForwardRay());
  } catch {
    return;
  }
  if (spied.has(kind)) return;
  spied.add(kind);
  wrap(kind, "intersectsMesh", (call, ray, [mesh]) => {
    const hit = call();
    new Pick(ray, mesh.getScene(), [hit]).test([bodyOf(mesh)]);
    return hit;
  });
}

/** `aimed()` gives the twins that the laser counts as testing. */
export function watchPicks(scene, aimed) {
  spy(scene, "simulatePointerMove", (_scene, [pick]) => {
    if (!pick?.ray) return;
    ownRays.add(pick.ray);
    const laser = new Pick(pick.ray, scene, [pick]);
    // Babylon has cut the ray off where it landed.
    laser.far = Infinity;
    // The laser shines even if the controller's profile did not load, and then no press arrives.
    const isWired = headset.bare || headset.polled.has("trigger");
    if (isWired && SELECTS.includes(casting.button)) laser.test(aimed());
  });
  watchOwnPicks(scene);
  watchMeshTests(scene);
}
