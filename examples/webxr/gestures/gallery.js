// No XR mode: click to play, look with the mouse, walk with WASD, and click the paintings.
// With `bugs`, the painting behind the screen has no caption.

import * as THREE from "three";
import { PointerLockControls } from "three/addons/controls/PointerLockControls.js";
import { box, camera, renderer, run } from "./room.js";

const SPEED = 3;

export function open({ bugs }) {
  const controls = new PointerLockControls(camera, renderer.domElement);
  const veil = Object.assign(document.createElement("div"), { textContent: "Click to play" });
  veil.style = "position: fixed; inset: 0; display: grid; place-items: center; background: #fffa";
  document.body.append(veil);
  veil.addEventListener("click", () => controls.lock());
  controls.addEventListener("lock", () => (veil.style.display = "none"));
  controls.addEventListener("unlock", () => (veil.style.display = "grid"));
  camera.position.y = 1.6;

  const screen = box("screen", 0xd9d2c3, [4, 2.6, 0.2], [-1, 1.3, -2.5]);
  const paintings = [
    box("sunrise", 0xf08a24, [0.8, 0.6, 0.05], [-1, 1.5, -2.35]),
    box("meadow", 0x3aa66a, [0.8, 0.6, 0.05], [1, 1.5, 2.8]),
    box("nocturne", 0x23306b, [0.8, 0.6, 0.05], [-1, 1.5, -4.8]),
  ];
  const captions = { sunrise: "Sunrise", meadow: "Meadow", ...(bugs ? {} : { nocturne: "Night" }) };
  const raycaster = new THREE.Raycaster(undefined, undefined, 0, 2.5);
  addEventListener("mousedown", () => {
    if (!controls.isLocked) return;
    raycaster.setFromCamera(new THREE.Vector2(), camera);
    const { object } = raycaster.intersectObjects([screen, ...paintings])[0] ?? {};
    if (!paintings.includes(object)) return;
    object.userData.caption = captions[object.name].toUpperCase();
    object.material.emissive.set(0x333333);
  });

  const down = new Set();
  addEventListener("keydown", (event) => down.add(event.code));
  addEventListener("keyup", (event) => down.delete(event.code));
  run((seconds) => {
    if (!controls.isLocked) return;
    controls.moveForward((down.has("KeyW") - down.has("KeyS")) * SPEED * seconds);
    controls.moveRight((down.has("KeyD") - down.has("KeyA")) * SPEED * seconds);
  });
}
