// Sends the viewer's poses and taps in the page's first immersive session to `playprobe record`.

import { wrap } from "../hooks.js";
import { roomSpace } from "./senses.js";

const MS_BETWEEN_POSES = 30;
const MS_BETWEEN_BATCHES = 500;

const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(5)));

async function record(session, address, emulates) {
  const viewer = await session.requestReferenceSpace("viewer");
  // An emulated device is recorded in the coordinates of its room.
  const space = emulates ? roomSpace(session) : await session.requestReferenceSpace("local");
  const start = performance.now();
  const seconds = () => Math.round(performance.now() - start) / 1000;
  let batch = { poses: [], taps: [] };
  let [posedAt, sending] = [-Infinity, Promise.resolve()];

  function send(done) {
    const body = JSON.stringify({ ...batch, done });
    batch = { poses: [], taps: [] };
    sending = sending.then(() => fetch(address, { method: "POST", body })).catch(() => {});
  }

  function onFrame(time, frame) {
    session.requestAnimationFrame(onFrame);
    const pose = time - posedAt >= MS_BETWEEN_POSES && frame.getViewerPose(space);
    if (!pose) return;
    posedAt = time;
    const { position: at, orientation: turn } = pose.transform;
    const parts = [rounded([at.x, at.y, at.z]), rounded([turn.x, turn.y, turn.z, turn.w])];
    batch.poses.push([seconds(), ...parts]);
  }

  const timer = setInterval(send, MS_BETWEEN_BATCHES, false);
  session.requestAnimationFrame(onFrame);
  session.addEventListener("select", ({ frame, inputSource }) => {
    const ray = frame.getPose(inputSource.targetRaySpace, viewer)?.transform.matrix;
    if (ray) batch.taps.push([seconds(), rounded([-ray[8], -ray[9], -ray[10]])]);
  });
  session.addEventListener("end", () => {
    clearInterval(timer);
    send(true);
  });
}

export function install({ address, emulates }) {
  let isFirst = true;
  wrap(navigator.xr, "requestSession", async (call, _system, [mode]) => {
    const session = await call();
    if (mode !== "inline" && isFirst) {
      isFirst = false;
      record(session, new URL(address, location.origin), emulates);
    }
    return session;
  });
}
