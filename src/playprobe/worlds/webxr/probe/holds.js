// Plays a hold of raw controls. Each `yield` lets one frame pass.

import { pressedEntities } from "./aframe.js";
import { casting, castsBy } from "./casts.js";
import { clock } from "./clock.js";
import { canvasPixel, codeOf, desk, inView, moveMouseTo, rayThrough, setLock } from "./desk.js";
import { clicked, firstHit, isClear } from "./hands.js";
import { headset, limbs, whereIs } from "./headset.js";
import { repeatKey, sendKey, typeCharacter } from "./keyboard.js";
import {
  TOUCH,
  isPointerButton,
  isPointerDown,
  mouse,
  moveBy,
  pressPointer,
  releasePointer,
  turnWheel,
} from "./mouse.js";
import { offers } from "./offers.js";
import { keepClear, takePoses } from "./posing.js";
import { readScene } from "./reading.js";
import { endEvent, handOf, handsLostTo, isInSession, setControl, startEvent } from "./session.js";
import { inSight } from "./solids.js";
import { hasScene } from "./stage.js";
import { findTarget } from "./targets.js";
import { measure, scenery } from "./things.js";
import { findWidgets, scrollTo } from "./widgets.js";

const WHEEL = { "mouse:wheel_up": -1, "mouse:wheel_down": 1 };
// One frame brings the pose to the app, and the next brings it to what the app's ray has hit.
const FRAMES_TO_AIM = 2;
const FRAMES_TO_TURN = 3;
const AT_REST = { at: "", spot: null, offset: [0, 0, 0], turn: [0, 0, 0] };

export const holding = {
  down: new Set(),
  /** Whether the last hold named what was not there. */
  missed: false,
  /** The things that its presses are known to have reached. */
  used: new Set(),
  /** From 0 to 1 down the screen, the last spot of a captured mouse. */
  tilt: 0.5,
};

const isEvent = (control) => control.startsWith("xr:");

/** Whether a press or a release now would leave alone all that is to be avoided. */
function isSafe() {
  if (!offers.avoid.length) return true;
  if (isInSession()) return hasScene() && keepClear();
  if (!hasScene()) return true;
  scenery.things.filter((thing) => thing.avoided).forEach(measure);
  const rays = [headset.gaze, rayThrough(mouse.x, mouse.y)].slice(desk.lock ? 0 : 1);
  return rays.every((ray) => isClear(whereIs(limbs.head), ray));
}

function set(control, isDown) {
  holding.down[isDown ? "add" : "delete"](control);
  if (isEvent(control)) return endEvent(control);
  if (handOf(control)) return setControl(control, isDown);
  // The browser keeps this key for itself.
  if (control === "key:Escape" && desk.lock) return isDown && setLock(null);
  if (control.startsWith("key:")) return sendKey(codeOf(control.slice(4)), isDown);
  if (isDown && isInSession()) return;
  if (control in WHEEL) return isDown && turnWheel(WHEEL[control]);
  if (!isPointerButton(control)) return;
  if (isDown) Object.assign(casting, { button: "mouse", pressedAt: clock.frame - 1 });
  (isDown ? pressPointer : releasePointer)(control);
}

/** Have just these down. What is not safe now is left as it is. */
function holdOnly(controls) {
  const up = [...holding.down].filter((control) => !controls.includes(control));
  const down = controls.filter((control) => !holding.down.has(control));
  if (!up.length && !down.length) return;
  if (offers.avoid.length) readScene();
  const safe = isSafe();
  for (const control of up) if (safe || /^(key|xr):/.test(control)) set(control, false);
  for (const control of safe ? down : []) set(control, true);
}

export function letGo() {
  holdOnly([]);
  casting.button = null;
}

/** A press that is cut off ends with no `select`, as the standard says. */
function* befall(event, selectors) {
  const cut = [...holding.down].filter((each) => handsLostTo(event).includes(handOf(each)));
  if (cut.length) {
    headset.isCancelling = true;
    for (const control of cut) set(control, false);
    yield;
    headset.isCancelling = false;
  }
  holding.down.add(event);
  yield* startEvent(event, selectors);
}

function* poseLimbs({ limbs: orders, at }, presses) {
  const isFree = at && !orders.some(({ name }) => name === "right");
  const all = isFree ? [...orders, { ...AT_REST, name: "right", at }] : orders;
  const poses = yield* takePoses(all);
  holding.missed = poses.missed;
  for (let frame = 0; frame < FRAMES_TO_AIM && presses && all.some((o) => !o.glides); frame++) {
    poses.advance(0);
    yield;
  }
  const takesTouch = ({ owner, pointers }) => owner?.offer && pointers.some((p) => p.touches);
  for (const { owner } of presses ? poses.touched.filter(takesTouch) : []) holding.used.add(owner);
  return poses.advance;
}

function pixelFor({ at, pointer }) {
  if (!at) return pointer && [pointer[0] * (innerWidth - 1), pointer[1] * (innerHeight - 1)];
  const widget = findWidgets().get(at);
  if (widget) return scrollTo(widget, pointer ?? undefined);
  const target = hasScene() && findTarget(at);
  const place = target && inView(target.point());
  return place ? canvasPixel(place) : null;
}

/** A captured mouse is put on a thing by turning the view. */
function* turnTo(name) {
  const target = hasScene() && findTarget(name);
  holding.missed = !target;
  for (let frame = 0; target && frame < 2 * FRAMES_TO_TURN; frame++) {
    if (frame % FRAMES_TO_TURN === 0) moveMouseTo(target.point());
    yield;
  }
}

/** With no scene to aim by, a spot turns the view to its side, and tilts it to its height. */
function pixelsToTurn({ pointer }) {
  if (!(desk.lock && pointer) || hasScene()) return [0, 0];
  const tilt = pointer[1] - holding.tilt;
  holding.tilt = pointer[1];
  return [((pointer[0] - 0.5) * innerWidth) / 2, (tilt * innerHeight) / 2];
}

function* placePointer(hold, presses) {
  if (desk.lock && hold.at) yield* turnTo(hold.at);
  const goal = desk.lock ? null : pixelFor(hold);
  if (!desk.lock) holding.missed = Boolean(hold.at) && !goal;
  const way = goal ? [goal[0] - mouse.x, goal[1] - mouse.y] : [0, 0];
  const glides = isPointerDown();
  if (goal && !glides) {
    if (hold.controls.includes(TOUCH)) Object.assign(mouse, { x: goal[0], y: goal[1] });
    else moveBy(...way.map(Math.round));
    if (presses) yield;
  }
  const turn = pixelsToTurn(hold);
  const whole = hold.look.map((pixels, i) => pixels + turn[i] + (glides ? way[i] : 0));
  let done = [0, 0];
  return (share) => {
    const [before, now] = [done, whole.map((pixels) => Math.round(pixels * share))];
    done = now;
    if (String(now) !== String(before)) moveBy(now[0] - before[0], now[1] - before[1]);
  };
}

/** Whether a control is down in a tick. One that taps is down for the first half of each turn. */
function isDownAt(tick, control, hold) {
  const taps = hold.limbs.find(({ name }) => name === handOf(control))?.taps;
  return !taps || (tick * taps) % hold.ticks < hold.ticks / 2;
}

function noteUses(began) {
  const casts = Object.values(limbs).flatMap(castsBy);
  const hit = casts.filter(({ frame, button }) => button && frame > began).map(firstHit);
  // An app's ray may pass through walls, but a lucky shot does not make what is shut away usable.
  const isSeen = (thing) =>
    !thing.present ||
    inSight(whereIs(limbs.head)).some(
      (id) => id === thing.id || scenery.byId.get(id)?.owner === thing,
    );
  for (const thing of [...hit, ...clicked()])
    if (thing?.offer && isSeen(thing)) holding.used.add(thing);
  // What only a mouse reaches is of no use to anyone in a headset.
  if (headset.hasBeenWorn && headset.isFlat) holding.used.clear();
}

export function* play(hold, selectors) {
  const began = clock.frame;
  holding.used.clear();
  pressedEntities.clear();
  holding.missed = false;
  if (offers.avoid.length || hold.at || hold.limbs.some(({ at }) => at)) readScene();
  const wasDown = holding.down.size;
  holdOnly(hold.controls.filter((control) => holding.down.has(control)));
  const jumps = hold.at || hold.limbs.some(({ glides }) => !glides);
  // The app must see a button come up before the hand is elsewhere.
  if (isInSession() && jumps && holding.down.size < wasDown) yield;
  for (const event of hold.controls.filter((each) => isEvent(each) && !holding.down.has(each)))
    yield* befall(event, selectors);
  const presses = hold.controls.some((control) => !holding.down.has(control));
  const advance = yield* (isInSession() ? poseLimbs : placePointer)(hold, presses);
  const characters = [...hold.text];
  for (let tick = 0; tick < Math.max(hold.ticks, characters.length); tick++) {
    holdOnly(hold.controls.filter((control) => isDownAt(tick, control, hold)));
    advance(Math.min(1, (tick + 1) / hold.ticks));
    if (tick < characters.length && isSafe()) typeCharacter(characters[tick]);
    if (!offers.avoid.length || isSafe()) repeatKey();
    yield;
  }
  if (hold.rest) holdOnly([]);
  for (let tick = 0; tick < hold.rest; tick++) yield;
  noteUses(began);
  if (!holding.down.size) casting.button = null;
}

/** Call it before each frame of a hold. A gaze may set things off with no button. */
export function stayClear() {
  if (offers.avoid.length && isInSession()) keepClear();
}
