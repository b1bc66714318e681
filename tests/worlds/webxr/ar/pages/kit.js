// The least that makes a three.js AR app, for tests to add a few lines to.

import * as THREE from "three";
import { ARButton } from "three/addons/webxr/ARButton.js";

export { THREE };
export const scene = new THREE.Scene();
export const camera = new THREE.PerspectiveCamera();
export const renderer = new THREE.WebGLRenderer({ alpha: true });
export const facts = box("facts", 0.01).userData;
const everyFrame = [];
const everyTap = [];

export function box(name, size = 0.1, material = {}) {
  const geometry = new THREE.BoxGeometry(size, size, size).translate(0, size / 2, 0);
  const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial(material));
  mesh.name = name;
  scene.add(mesh);
  return mesh;
}

/** The callback gets the frame, the reference space, and the hit in the middle of the screen. */
export const onFrame = (callback) => everyFrame.push(callback);
/** The callback gets the point under the finger. */
export const onTap = (callback) => everyTap.push(callback);

export function start(options = {}) {
  let [gaze, touch, touched] = [];
  scene.add(camera);
  renderer.xr.enabled = true;
  renderer.setSize(innerWidth, innerHeight);
  const init = { ...options, requiredFeatures: ["hit-test", ...(options.requiredFeatures ?? [])] };
  document.body.append(renderer.domElement, ARButton.createButton(renderer, init));
  renderer.xr.addEventListener("sessionstart", async () => {
    const session = renderer.xr.getSession();
    session.addEventListener("select", () => everyTap.forEach((callback) => callback(touched)));
    touch = await session.requestHitTestSourceForTransientInput({ profile: "generic-touchscreen" });
    gaze = await session.requestHitTestSource({ space: await session.requestReferenceSpace("viewer") });
  });
  renderer.setAnimationLoop((_time, frame) => {
    if (frame && gaze) {
      const space = renderer.xr.getReferenceSpace();
      const pointOf = (hit) => hit?.getPose(space).transform.position;
      touched = pointOf(frame.getHitTestResultsForTransientInput(touch)[0]?.results[0]);
      const ahead = pointOf(frame.getHitTestResults(gaze)[0]);
      everyFrame.forEach((callback) => callback(frame, space, ahead));
    }
    renderer.render(scene, camera);
  });
}
