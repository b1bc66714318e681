// The least that makes a three.js WebXR app, for tests to add a few lines to.

import * as THREE from "three";
import { VRButton } from "three/addons/webxr/VRButton.js";

export { THREE };
export const scene = new THREE.Scene();
export const rig = new THREE.Group();
export const camera = new THREE.PerspectiveCamera();
export const renderer = new THREE.WebGLRenderer();
export const controllers = [renderer.xr.getController(0), renderer.xr.getController(1)];
export const raycaster = new THREE.Raycaster();
const everyFrame = [];

export function add(name, position, geometry = new THREE.BoxGeometry(0.3, 0.3, 0.3)) {
  const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color: "red" }));
  mesh.name = name;
  mesh.position.set(...position);
  scene.add(mesh);
  return mesh;
}

export const wall = (name, position, size) => add(name, position, new THREE.BoxGeometry(...size));
export const onFrame = (callback) => everyFrame.push(callback);
export const count = (mesh) => (mesh.userData.presses = (mesh.userData.presses ?? 0) + 1);

export function onPick(targets, handler = count, type = "select") {
  for (const controller of controllers) {
    controller.addEventListener(type, () => {
      const [hit] = raycaster.setFromXRController(controller).intersectObjects(targets);
      if (hit) handler(hit.object);
    });
  }
}

export function start({ button = true } = {}) {
  scene.add(rig.add(camera, ...controllers));
  renderer.setSize(innerWidth, innerHeight);
  renderer.xr.enabled = true;
  document.body.append(renderer.domElement);
  if (button) document.body.append(VRButton.createButton(renderer));
  renderer.setAnimationLoop((time) => {
    renderer.render(scene, camera);
    everyFrame.forEach((callback) => callback(time));
  });
}
