// A workshop and a store room, with a door between them. What the things in them do is left to
// buggy.js or fixed.js; the two pages share everything else.

import * as THREE from "three";
import { VRButton } from "three/addons/webxr/VRButton.js";

const WALL_HEIGHT = 2.6;
const DOOR_SPEED = 3;
const FIREFLY_PERIOD = 10;
const FIREFLY_LIFE = 3;

const scene = new THREE.Scene();

function place(name, geometry, color, position) {
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));
  mesh.name = name;
  mesh.position.set(...position);
  scene.add(mesh);
  return mesh;
}

const box = (name, color, size, position) =>
  place(name, new THREE.BoxGeometry(...size), color, position);
const ball = (name, color, radius, position) =>
  place(name, new THREE.SphereGeometry(radius, 16, 12), color, position);

function wall(name, [x0, z0], [x1, z1]) {
  const size = [x1 - x0 + 0.2, WALL_HEIGHT, z1 - z0 + 0.2];
  return box(name, 0xd9d2c3, size, [(x0 + x1) / 2, WALL_HEIGHT / 2, (z0 + z1) / 2]);
}

function buildRooms() {
  scene.background = new THREE.Color(0x9cc4e4);
  const sun = new THREE.DirectionalLight(0xffffff, 1.4);
  sun.position.set(2, 5, 3);
  scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x887766, 1.8));
  box("floor", 0x7d6b57, [8, 0.1, 11], [0, -0.05, -2.5]);
  wall("west_wall", [-4, -8], [-4, 3]);
  wall("east_wall", [4, -8], [4, 3]);
  wall("north_wall", [-4, -8], [4, -8]);
  wall("south_wall", [-4, 3], [4, 3]);
  wall("partition_west", [-4, -4], [-0.9, -4]);
  wall("partition_east", [0.9, -4], [4, -4]);
  wall("screen", [-4, -6], [-1.5, -6]);
  box("bench", 0x9a6a3a, [0.8, 0.9, 3], [-3.4, 0.45, -1]);
  box("cabinet", 0x55606b, [0.8, 1.6, 0.8], [3.4, 0.8, 1.5]);
}

function furnish() {
  return {
    door: box("door", 0x8a4b2a, [1.6, WALL_HEIGHT, 0.1], [0, WALL_HEIGHT / 2, -4]),
    lever: box("lever", 0xd23c3c, [0.12, 0.5, 0.12], [1.4, 1.3, -3.8]),
    lamp: ball("lamp", 0x444444, 0.2, [2.6, 2.1, -3.6]),
    lightSwitch: box("light_switch", 0xf2f2f2, [0.2, 0.3, 0.06], [2.6, 1.3, -3.86]),
    furnace: box("furnace", 0x333333, [0.6, 0.6, 0.6], [-3.4, 1.2, -2]),
    drain: ball("drain", 0x2f7fd0, 0.14, [-3.3, 1.05, -1.2]),
    igniter: ball("igniter", 0xf08a24, 0.14, [-3.3, 1.05, -0.6]),
    dispenser: box("dispenser", 0x3aa66a, [0.4, 0.5, 0.4], [-3.4, 1.15, 0.1]),
    radio: box("radio", 0x7a4fb0, [0.12, 0.3, 0.5], [3.84, 1.4, -2]),
    scales: box("scales", 0xc9b037, [0.12, 0.3, 0.5], [3.84, 1.4, -0.5]),
    needle: box("needle", 0x111111, [0.04, 0.2, 0.04], [3.84, 1.7, -0.5]),
    key: ball("key", 0xffd700, 0.1, [3.4, 1.75, 1.5]),
    safe: box("safe", 0x2e5e4e, [0.6, 0.6, 0.6], [-3.3, 1.1, -7.2]),
    firefly: ball("firefly", 0xc6ff3d, 0.12, [0, 1.8, 1.5]),
  };
}

export function openWorkshop(behaviour) {
  buildRooms();
  const things = furnish();
  const { door, lever, firefly } = things;
  door.userData.open = false;
  const actions = {
    lever() {
      door.userData.open = !door.userData.open;
      lever.rotation.x = door.userData.open ? 0.7 : 0;
    },
    ...behaviour(things),
  };
  const targets = Object.values(things).filter((thing) => thing.name in actions);

  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(innerWidth, innerHeight);
  renderer.xr.enabled = true;
  document.body.append(renderer.domElement, VRButton.createButton(renderer));
  const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight, 0.05, 50);
  camera.position.y = 1.6;

  const raycaster = new THREE.Raycaster();
  for (const controller of [renderer.xr.getController(0), renderer.xr.getController(1)]) {
    const beam = new THREE.BufferGeometry().setFromPoints([
      new THREE.Vector3(),
      new THREE.Vector3(0, 0, -5),
    ]);
    scene.add(controller.add(new THREE.Line(beam)));
    controller.addEventListener("select", () => {
      const hit = raycaster
        .setFromXRController(controller)
        .intersectObjects(targets)
        .find(({ object }) => object.visible);
      if (hit) actions[hit.object.name]();
    });
  }

  let before = 0;
  renderer.setAnimationLoop((milliseconds) => {
    const now = milliseconds / 1000;
    const slide = DOOR_SPEED * (now - before);
    door.position.x += THREE.MathUtils.clamp(
      (door.userData.open ? -1.7 : 0) - door.position.x,
      -slide,
      slide,
    );
    firefly.visible = now % FIREFLY_PERIOD > FIREFLY_PERIOD - FIREFLY_LIFE;
    before = now;
    renderer.render(scene, camera);
  });
}
