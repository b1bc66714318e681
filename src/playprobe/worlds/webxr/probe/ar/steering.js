// An emulated phone that a person steers with the keyboard and the mouse, in real time.

import { add, facing, norm, poseMatrix, rotate, scale } from "../vectors.js";
import { allowOverlay, installPhone } from "./phone.js";
import { Room } from "./room.js";

const HELP = "W A S D walk, Q E lower and raise. Arrows or a drag turn. A click taps. Enter saves.";
const WALKS = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};
const TURNS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const [METRES_A_SECOND, RADIANS_A_SECOND] = [0.8, 1.2];
const LONGEST_FRAME_SECONDS = 0.1;
const STEEPEST = 1.5;
const BODY = 0.15;
const DRAG_PIXELS = 5;
const FAR_TAP = 2;

export function install({ ar }) {
  const device = new IWER.XRDevice(IWER.metaQuest3, { ipd: 0 });
  device.installRuntime({ forceInstall: true });
  allowOverlay();
  const room = new Room(ar.room);
  const finger = installPhone(device, room, ar, onFrame);
  const keys = new Set();
  const [x, y, z] = rotate(ar.start[1], [0, 0, -1]);
  const view = { position: ar.start[0], yaw: Math.atan2(-x, -z), pitch: Math.asin(y) };
  const focal = () => innerHeight / 2 / Math.tan(device.fovy / 2);
  let [lastTime, dragged] = [performance.now(), null];

  const turnOf = (pitch) => facing([-Math.sin(view.yaw), Math.tan(pitch), -Math.cos(view.yaw)]);

  function turnBy(yaw, pitch) {
    view.yaw += yaw;
    view.pitch = Math.min(Math.max(view.pitch + pitch, -STEEPEST), STEEPEST);
  }

  function walk(stride) {
    const isBarred = room.hit(view.position, stride)?.t < 1 + BODY / norm(stride);
    if (!isBarred) view.position = add(view.position, stride);
  }

  function onFrame(canvas) {
    const seconds = Math.min((performance.now() - lastTime) / 1000, LONGEST_FRAME_SECONDS);
    lastTime = performance.now();
    for (const key of keys) {
      if (key in TURNS) turnBy(...scale(TURNS[key], RADIANS_A_SECOND * seconds));
      if (key in WALKS) walk(rotate(turnOf(0), scale(WALKS[key], METRES_A_SECOND * seconds)));
    }
    device.position.set(...view.position);
    device.quaternion.set(...turnOf(view.pitch));
    Object.assign(canvas, { width: innerWidth, height: innerHeight });
    Object.assign(canvas.style, { position: "fixed", inset: 0 });
    room.paint(canvas, poseMatrix(view.position, turnOf(view.pitch)), device.fovy);
    const pen = canvas.getContext("2d");
    Object.assign(pen, { font: "15px sans-serif", fillStyle: "black" });
    pen.fillText(HELP, 12, 24);
  }

  function tap({ clientX, clientY }) {
    const offset = [clientX - innerWidth / 2, innerHeight / 2 - clientY, -focal()];
    const ray = rotate(turnOf(view.pitch), scale(offset, 1 / focal()));
    finger.press(room.hit(view.position, ray)?.point ?? add(view.position, scale(ray, FAR_TAP)));
    finger.lift();
  }

  addEventListener("keydown", ({ code }) => {
    if (code === "Enter") device.activeSession?.end();
    else keys.add(code);
  });
  addEventListener("keyup", ({ code }) => keys.delete(code));
  addEventListener("blur", () => keys.clear());
  addEventListener("pointerdown", () => (dragged = device.activeSession ? 0 : null));
  addEventListener("pointermove", ({ movementX, movementY }) => {
    if (dragged === null) return;
    dragged += Math.hypot(movementX, movementY);
    turnBy(movementX / focal(), movementY / focal());
  });
  addEventListener("pointerup", (event) => {
    if (dragged !== null && dragged < DRAG_PIXELS && !finger.source) tap(event);
    dragged = null;
  });
}
