// Controllers: squeeze to carry the key, drag the dimmer with a ray, teleport, and use the stick.
// With `bugs`, each of the four fails in a corner of its own.

import * as THREE from "three";
import { VRButton } from "three/addons/webxr/VRButton.js";
import { box, camera, floor, renderer, run, scene, whereIs } from "./room.js";

const REACH = 0.15;
const SPEED = 2;
const SHADES = [0x222222, 0x777744, 0xbbbb66, 0xffff99];

const rig = new THREE.Group();
const hands = [renderer.xr.getController(0), renderer.xr.getController(1)];
const raycaster = new THREE.Raycaster();

function keyAndLock(bugs) {
  box("table", 0x9a6a3a, [0.8, 0.9, 0.8], [-2, 0.45, -1]);
  const key = box("key", 0xffd700, [0.06, 0.06, 0.2], [-2, 0.95, -1]);
  const safe = box("safe", 0x2e5e4e, [0.8, 1.6, 0.8], [2, 0.8, -4]);
  const plate = box("brass_plate", 0xb08d57, [0.2, 0.2, 0.04], [2, 1.1, -3.58]);
  const home = key.position.clone();
  const sounds = bugs ? {} : { click: { plays: 0 } };
  for (const hand of hands) {
    hand.addEventListener("squeezestart", () => {
      if (whereIs(hand).distanceTo(whereIs(key)) < REACH) hand.attach(key);
    });
    hand.addEventListener("squeezeend", () => {
      if (key.parent !== hand) return;
      scene.attach(key);
      const fits = key.position.distanceTo(plate.position) < REACH;
      key.position.copy(home);
      if (!fits) return;
      sounds.click.plays++;
      safe.material.color.set(0x66dd88);
      safe.userData.open = true;
    });
  }
}

function dimmerAndTeleport(bugs) {
  const lamp = box("lamp", SHADES[0], [0.3, 0.3, 0.3], [-1, 2, -3]);
  const dimmer = box("dimmer", 0xd23c3c, [0.12, 0.2, 0.12], [-1.5, 1.3, -3]);
  const pad = box("pad", 0x2f7fd0, [1, 0.02, 1], [3, 0.01, 2]);
  const greetings = bugs ? [] : [{ shown: false }];
  const shades = SHADES.map((hex) => new THREE.Color(hex));
  let grip = null;
  for (const hand of hands) {
    const pick = () => raycaster.setFromXRController(hand).intersectObjects([dimmer, floor])[0];
    hand.addEventListener("selectstart", () => {
      if (pick()?.object === dimmer) grip = { hand, offset: dimmer.position.x - whereIs(hand).x };
    });
    hand.addEventListener("selectend", () => {
      const hit = grip ? null : pick();
      grip = null;
      if (hit?.object !== floor) return;
      rig.position.add(hit.point.clone().sub(whereIs(camera)).setY(0));
      if (Math.hypot(hit.point.x - pad.position.x, hit.point.z - pad.position.z) < 0.5) {
        greetings[0].shown = true;
      }
    });
  }
  return () => {
    if (!grip) return;
    dimmer.position.x = THREE.MathUtils.clamp(whereIs(grip.hand).x + grip.offset, -1.5, -0.5);
    const level = Math.floor((dimmer.position.x + 1.5) * shades.length);
    lamp.material.color.copy(shades[bugs ? level : Math.min(level, shades.length - 1)]);
  };
}

function thumbstick(bugs) {
  const footsteps = { wood: { count: 0 }, ...(bugs ? {} : { gravel: { count: 0 } }) };
  return (seconds) => {
    const sources = [...(renderer.xr.getSession()?.inputSources ?? [])];
    const [, , x, z] = sources.find((each) => each.handedness === "left")?.gamepad.axes ?? [];
    if (!x && !z) return;
    const step = new THREE.Vector3(x, 0, z).applyQuaternion(camera.quaternion).setY(0);
    rig.position.add(step.setLength(SPEED * seconds));
    const { x: east, z: south } = whereIs(camera);
    footsteps[east < -2 && south > 1 ? "gravel" : "wood"].count++;
  };
}

export function open({ bugs }) {
  renderer.xr.enabled = true;
  document.body.append(VRButton.createButton(renderer));
  scene.add(rig.add(camera, ...hands));
  keyAndLock(bugs);
  const updates = [dimmerAndTeleport(bugs), thumbstick(bugs)];
  run((seconds) => updates.forEach((update) => update(seconds)));
}
