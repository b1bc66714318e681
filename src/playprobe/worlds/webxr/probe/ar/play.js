// Plays an app with a phone in a room: these commands take the place of the headset's.

import { tick } from "../clock.js";
import { effects } from "../effects.js";
import { knock } from "../entry.js";
import { headset, limbs, pose } from "../headset.js";
import { settle } from "../loads.js";
import { game } from "../main.js";
import { hitThing } from "../solids.js";
import { drawAside, stage } from "../stage.js";
import { scenery } from "../things.js";
import { FRAMES_HELD, FRAMES_IN_A_STEP } from "../uses.js";
import {
  CORNERS,
  dot,
  emptyBox,
  facing,
  grow,
  multiply,
  poseMatrix,
  scale,
  subtract,
  transform,
  translation,
  unit,
  within,
} from "../vectors.js";
import { sampleDepth } from "./depths.js";
import { watchOverlay } from "./overlay.js";
import { installPhone } from "./phone.js";
import { Placing } from "./placing.js";
import { Room } from "./room.js";
import { matrixOf } from "./senses.js";
import { fitsARoom } from "./wishes.js";

const MOST_MEASURED = 200;
const MOST_SAMPLED = 4;
const STEPS_BETWEEN_SAMPLES = 20;
const FAR_AWAY = 1e4;
const JPEG_QUALITY = 0.8;

const mix = (a, b, share) => a.map((part, i) => part + share * (b[i] - part));

function between([here, first], [there, second], share) {
  const turn = mix(
    first,
    scale(second, Math.sign(dot(first, second) + first[3] * second[3])),
    share,
  );
  return [unit(turn), mix(here, there, share)];
}

const boxInRoom = (box) =>
  CORNERS.map((corner) => transform(headset.unrig, within(box, corner))).reduce(grow, emptyBox());

/** Whether a tap's ray passes through nothing that is to be avoided. */
function isHarmless(eye, point) {
  const [origin, end] = [eye, point].map((each) => transform(headset.rig, each));
  const isHit = (thing) => hitThing(thing, origin, subtract(end, origin), FAR_AWAY) < FAR_AWAY;
  return !scenery.things.some((thing) => thing.avoided && thing.present && isHit(thing));
}

function anchorPoints() {
  const session = headset.device.activeSession;
  const anchors = [...(session?.[IWER.P_SESSION].trackedAnchors ?? [])];
  return anchors.map((anchor) => translation(matrixOf(session, anchor.anchorSpace)));
}

/** The app's picture over the room's. It faces what was placed last, which may be off the screen. */
function photograph(room, placed) {
  const { position, turn } = limbs.head;
  const subject = placed && transform(headset.unrig, translation(placed.node.matrixWorld.elements));
  const view = poseMatrix(position, subject ? facing(subtract(subject, position)) : turn);
  const { renderer, camera } = stage;
  const { width, height } = renderer.domElement;
  const picture = Object.assign(document.createElement("canvas"), { width, height });
  const radians = headset.device.fovy;
  room.paint(picture, view, radians);
  drawAside((draw) => {
    const degrees = (radians * 180) / Math.PI;
    const lens = new camera.constructor(degrees, width / height, camera.near, camera.far);
    lens.layers.mask = camera.layers.mask;
    lens.matrix.fromArray(multiply(headset.rig, view));
    lens.matrix.decompose(lens.position, lens.quaternion, lens.scale);
    draw(lens);
  });
  picture.getContext("2d").drawImage(renderer.domElement, 0, 0);
  return picture.toDataURL("image/jpeg", JPEG_QUALITY).split(",")[1];
}

export function install({ ar }) {
  const room = new Room(ar.room);
  const finger = installPhone(headset.device, room, ar);
  const placing = new Placing(ar.placed);
  const buttons = watchOverlay();
  const commands = window.__playprobe;
  const { look } = commands;
  const sampling = { steps: 0, of: "", samples: new Map() };
  pose(limbs.head, ar.start[1], ar.start[0]);

  async function runStep(to, tap, button) {
    const from = [limbs.head.position, limbs.head.turn];
    if (tap) finger.press(tap);
    button?.click();
    for (let frame = 1; frame <= FRAMES_IN_A_STEP; frame++) {
      pose(limbs.head, ...between(from, to, frame / FRAMES_IN_A_STEP));
      await tick();
      if (tap && frame === FRAMES_HELD) finger.lift();
    }
    await settle();
    if (fitsARoom()) placing.watch(stage.scene, Boolean(tap || button));
  }

  /** Depths are compared with one another, so they are all taken at one time. */
  function sample(present) {
    const newest = present.length > 1 ? present.slice(-MOST_SAMPLED) : [];
    const of = String(newest.map(({ number }) => number));
    if (of === sampling.of && ++sampling.steps < STEPS_BETWEEN_SAMPLES) return;
    const eye = transform(headset.rig, limbs.head.position);
    const samples = new Map(newest.map((object) => [object, sampleDepth(object.pieces, eye)]));
    Object.assign(sampling, { steps: 0, of, samples });
  }

  Object.assign(commands, {
    async warmUp() {
      game.isPlaying = true;
      await runStep(ar.start, null);
      effects.clear();
    },

    async step({ to, tap, used }) {
      if (!headset.device.activeSession) knock([]);
      const isMade = tap && [limbs.head.position, to[0]].every((eye) => isHarmless(eye, tap));
      const button = buttons().get(used[0]);
      await runStep(to, isMade && tap, button);
      return { ...(await commands.look()), used: isMade || button ? used : [] };
    },

    async look() {
      const present = placing.present();
      const measured = present.slice(0, MOST_MEASURED);
      sample(measured);
      const placed = measured.map((object) => ({
        ...placing.recordOf(object, headset.unrig),
        sample: sampling.samples.get(object) ?? null,
      }));
      const report = await look();
      for (const record of report.changed ?? []) record.box = boxInRoom(record.box);
      const anchors = anchorPoints();
      return {
        ...report,
        used: [],
        ar: {
          placed,
          anchors,
          buttons: [...buttons().keys()],
          count: present.length,
          tapped: placing.wasTapped,
        },
      };
    },

    photograph: () => photograph(room, placing.present().at(-1)),
  });
}
