// Table tanks. Two taps on level surfaces place two tanks, and later taps make them fire in turn.
//
// Each `fault` in the address switches a bug on, as in index.html?fault=tilt:
//   tilt     a tank is tipped about the wrong axis
//   float    a tank is lifted by its own height
//   overlap  the second tank may be put inside the first
//   depth    tanks ignore the depth buffer, so the far one can be drawn over the near one
//   lost     a tank loses its anchor once it is out of view, and is left somewhere else
//   extra    a third tank can be placed

import * as THREE from "three";
import { ARButton } from "three/addons/webxr/ARButton.js";

const faults = new Set(new URLSearchParams(location.search).getAll("fault"));

const TANKS = faults.has("extra") ? 3 : 2;
const COLOURS = ["olivedrab", "steelblue", "firebrick"];
const ELBOW_ROOM = 0.4;
const SHELL_SECONDS = 0.6;

const scene = new THREE.Scene().add(new THREE.HemisphereLight("white", "dimgrey", 3));
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 0.05, 20);
const renderer = new THREE.WebGLRenderer({ alpha: true });
const reticle = new THREE.Mesh(new THREE.RingGeometry(0.08, 0.1, 24).rotateX(-Math.PI / 2));
const shell = new THREE.Mesh(new THREE.SphereGeometry(0.015, 8, 6));
const tanks = [];
const sources = { gaze: null, touch: null };
let touched = null;
let shot = null;
let turn = 0;

const poseOf = (pose) => new THREE.Matrix4().fromArray(pose.transform.matrix);
const isLevel = (matrix) => matrix.elements[5] > 0.99;

function buildTank(colour) {
  const material = new THREE.MeshLambertMaterial({ color: colour });
  material.depthTest = !faults.has("depth");
  const part = (size, position) => {
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), material);
    mesh.position.set(...position);
    return mesh;
  };
  const tank = new THREE.Group().add(
    part([0.18, 0.07, 0.26], [0, 0.035, 0]),
    part([0.1, 0.05, 0.11], [0, 0.095, 0]),
    part([0.02, 0.02, 0.13], [0, 0.1, -0.11]),
  );
  tank.name = "tank";
  return tank;
}

function stand(tank, pose) {
  pose.decompose(tank.position, tank.quaternion, tank.scale);
  if (faults.has("tilt")) tank.rotateZ(0.4).position.y += 0.09 * Math.sin(0.4);
  if (faults.has("float")) tank.position.y += 0.12;
}

async function place(hit) {
  const pose = poseOf(hit.getPose(renderer.xr.getReferenceSpace()));
  const spot = new THREE.Vector3().setFromMatrixPosition(pose);
  const isTaken = tanks.some(({ tank }) => tank.position.distanceTo(spot) < ELBOW_ROOM);
  if (!isLevel(pose) || (isTaken && !faults.has("overlap"))) return;
  const entry = { tank: buildTank(COLOURS[tanks.length]), anchor: null };
  stand(entry.tank, pose);
  scene.add(entry.tank);
  tanks.push(entry);
  entry.anchor = await hit.createAnchor?.();
}

function fire() {
  const [from, to] = [turn, ++turn].map((n) => tanks[n % tanks.length].tank.position);
  shot = { from, to, start: performance.now() };
}

function flyShell() {
  const share = shot ? (performance.now() - shot.start) / 1000 / SHELL_SECONDS : 1;
  shell.visible = share < 1;
  if (!shell.visible) return void (shot = null);
  shell.position.lerpVectors(shot.from, shot.to, share);
  shell.position.y += 0.1 + share * (1 - share);
}

function followAnchors(frame, space) {
  const view = new THREE.Frustum().setFromProjectionMatrix(
    camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
  );
  for (const entry of tanks.filter(({ anchor }) => frame.trackedAnchors?.has(anchor))) {
    const pose = frame.getPose(entry.anchor.anchorSpace, space);
    if (pose) stand(entry.tank, poseOf(pose));
    if (faults.has("lost") && !view.intersectsObject(entry.tank.children[0])) {
      entry.anchor.delete();
      entry.anchor = null;
      entry.tank.position.x += 0.05;
    }
  }
}

function onFrame(_time, frame) {
  const space = renderer.xr.getReferenceSpace();
  if (frame && sources.touch) {
    const [ahead] = frame.getHitTestResults(sources.gaze);
    const pose = ahead && poseOf(ahead.getPose(space));
    reticle.visible = Boolean(pose && isLevel(pose) && tanks.length < TANKS);
    pose?.decompose(reticle.position, reticle.quaternion, reticle.scale);
    touched = frame.getHitTestResultsForTransientInput(sources.touch)[0]?.results[0];
    followAnchors(frame, space);
  }
  flyShell();
  renderer.render(scene, camera);
}

renderer.xr.addEventListener("sessionstart", async () => {
  const session = renderer.xr.getSession();
  session.addEventListener("select", () => {
    if (tanks.length < TANKS) touched && place(touched);
    else if (!shot) fire();
  });
  const space = await session.requestReferenceSpace("viewer");
  sources.gaze = await session.requestHitTestSource({ space });
  const profile = "generic-touchscreen";
  sources.touch = await session.requestHitTestSourceForTransientInput({ profile });
});
renderer.xr.addEventListener("sessionend", () => (sources.touch = null));

reticle.name = "reticle";
shell.name = "shell";
reticle.visible = false;
scene.add(reticle, shell);
renderer.xr.enabled = true;
renderer.setSize(innerWidth, innerHeight);
renderer.setAnimationLoop(onFrame);
document.body.append(
  renderer.domElement,
  ARButton.createButton(renderer, {
    requiredFeatures: ["hit-test"],
    optionalFeatures: ["anchors"],
  }),
);
