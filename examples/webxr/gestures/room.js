// What the three pages share: a lit room with a floor, and a way to put things in it.

import * as THREE from "three";

export const scene = new THREE.Scene();
export const renderer = new THREE.WebGLRenderer({ antialias: true });
export const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight, 0.05, 50);

export function box(name, color, size, position) {
  const material = new THREE.MeshLambertMaterial({ color });
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), material);
  mesh.name = name;
  mesh.position.set(...position);
  scene.add(mesh);
  return mesh;
}

export const floor = box("floor", 0x7d6b57, [8, 0.1, 8], [0, -0.05, -1]);
export const whereIs = (object) => object.getWorldPosition(new THREE.Vector3());

export function run(everyFrame) {
  const sun = new THREE.DirectionalLight(0xffffff, 1.4);
  sun.position.set(2, 5, 3);
  scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x887766, 1.8));
  scene.background = new THREE.Color(0x9cc4e4);
  renderer.setSize(innerWidth, innerHeight);
  document.body.append(renderer.domElement);
  let before = 0;
  renderer.setAnimationLoop((milliseconds) => {
    everyFrame(Math.min(0.1, (milliseconds - before) / 1000));
    before = milliseconds;
    renderer.render(scene, camera);
  });
}
