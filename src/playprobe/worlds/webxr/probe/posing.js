// Puts the head and the hands where a hold wants them.

import { STRAIGHT_AHEAD } from "./casts.js";
import { ARM_METRES, isClear, park, turnTowards } from "./hands.js";
import { feet, headset, limbs, pose, restOf, tipOf, walkBy, whereIs } from "./headset.js";
import { offers } from "./offers.js";
import { hitThing, solidityOf } from "./solids.js";
import { findTarget, screens } from "./targets.js";
import { measure, scenery } from "./things.js";
import {
  add,
  compose,
  facing,
  longestSide,
  norm,
  rotate,
  scale,
  subtract,
  touch,
  transform,
  transformDirection,
  unit,
} from "./vectors.js";

const METRES_IN_A_FRAME = 2.5 / 60;
const HANDY_METRES = 0.6;
const BODY_RADIUS = 0.3;
const BODY_HEIGHTS = [0.45, 1.0, 1.55];
/** A hand goes into what is no larger, since apps test against the middle of what is picked up. */
const LARGEST_HANDFUL = 0.5;
const SKIN = 0.01;
const BERTH = 0.25;
const UNTURNED = [0, 0, 0, 1];

const mix = (a, b, share) => a.map((part, i) => part + share * (b[i] - part));

function about(axis, degrees) {
  const half = (degrees * Math.PI) / 360;
  return [...scale(axis, Math.sin(half)), Math.cos(half)];
}

const turned = (turn, [left, up, roll]) =>
  [about([0, 1, 0], left), turn, about([1, 0, 0], up), about([0, 0, 1], roll)].reduce(compose);

function between(first, second, share) {
  const agreement = first.reduce((sum, part, i) => sum + part * second[i], 0);
  return unit(mix(first, scale(second, agreement < 0 ? -1 : 1), share));
}

/** Walk straight as far as nothing is in the way, with the hands held as they are. */
function* walk([x, , z], except) {
  const [start, length] = [feet(), Math.hypot(x, z)];
  if (!length) return;
  const way = [x / length, 0, z / length];
  let clear = Math.min(length, offers.range) + BODY_RADIUS;
  for (const thing of scenery.things.filter((each) => each !== except && solidityOf(each, start))) {
    for (const height of BODY_HEIGHTS)
      clear = hitThing(thing, add(start, [0, height, 0]), way, clear);
  }
  for (let left = clear - BODY_RADIUS; left > 0; left -= METRES_IN_A_FRAME) {
    const before = restOf(limbs.head);
    walkBy(scale(way, Math.min(left, METRES_IN_A_FRAME)));
    const stride = subtract(restOf(limbs.head), before);
    for (const part of Object.values(limbs)) pose(part, part.turn, add(part.position, stride));
    yield;
  }
}

function* approach({ name, touches, offset }, target) {
  if (name === "head" && !target) yield* walk(transformDirection(headset.rig, offset));
  if (!target || !touches) return;
  const [x, , z] = subtract(target.point(), feet());
  const share = 1 - (name === "head" ? 0 : HANDY_METRES) / Math.hypot(x, z);
  const isSmall = longestSide(target.thing.box) <= LARGEST_HANDFUL;
  if (share > 0) yield* walk([x * share, 0, z * share], isSmall && target.thing);
}

/** As far towards a position as the arm goes and the walls allow. */
function withinReach(part, position) {
  const way = subtract(position, restOf(part));
  const length = norm(way);
  if (!length) return position;
  const origin = transform(headset.rig, restOf(part));
  const ray = transformDirection(headset.rig, unit(way));
  const walls = screens().filter((thing) => longestSide(thing.box) > LARGEST_HANDFUL);
  const far = Math.min(length, ARM_METRES) + SKIN;
  const free = walls.reduce((least, wall) => hitThing(wall, origin, ray, least), far);
  return add(restOf(part), scale(unit(way), free - SKIN));
}

/** Its position, and its turn before that of the order is added. */
function goalOf({ name, touches, offset, glides }, target) {
  const part = limbs[name];
  const isHead = name === "head";
  if (!target) {
    const [turn, from] = glides ? [part.turn, part.position] : [UNTURNED, restOf(part)];
    return [turn, isHead ? add(from, [0, offset[1], 0]) : withinReach(part, add(from, offset))];
  }
  const point = add(target.point(), offset);
  if (isHead || !touches) return [turnTowards(part, point), restOf(part)];
  const tip = transform(headset.unrig, point);
  const turn = facing(subtract(tip, restOf(part)));
  return [turn, withinReach(part, subtract(tip, rotate(turn, tipOf(part))))];
}

/**
 * Takes up the poses, and yields for each frame of walking. Returns the `targets` that were found,
 * whether one was `missed`, and `advance(share)`, which moves the limbs on during the hold.
 */
export function* takePoses(orders) {
  const found = orders.map((order) => [order, order.at ? findTarget(order.at, order.spot) : null]);
  const doable = found.filter(([order, target]) => target || !order.at);
  for (const [order, target] of doable) yield* approach(order, target);
  const moves = doable.map(([order, target]) => {
    const part = limbs[order.name];
    const from = [part.turn, part.position];
    const to = goalOf(order, target);
    const put = ([turn, position]) => pose(part, turned(turn, order.turn), position);
    if (order.glides) {
      return (share) => {
        const turn = turned(between(from[0], to[0], share), scale(order.turn, share));
        pose(part, turn, mix(from[1], to[1], share));
      };
    }
    put(to);
    // Any other pose would chase what the hand has taken hold of.
    const follows = target && !order.touches && ![...order.offset, ...order.turn].some(Boolean);
    return () => follows && put(goalOf(order, target));
  });
  return {
    touched: doable.flatMap(([order, target]) => (order.touches && target?.thing) || []),
    missed: doable.length < found.length,
    advance: (share) => moves.forEach((move) => move(share)),
  };
}

function isHarmless(part, avoided) {
  const at = whereIs(part);
  const along = ({ direction }) => transformDirection(headset.rig, rotate(part.turn, direction));
  return (
    [STRAIGHT_AHEAD, part.ray ?? STRAIGHT_AHEAD].every((ray) => isClear(at, along(ray))) &&
    (part === limbs.head || !avoided.some((thing) => touch(thing.box, [...at, ...at], BERTH)))
  );
}

/** Turn away each limb that points at or touches what is to be avoided. Says whether that worked. */
export function keepClear() {
  const avoided = scenery.things.filter((thing) => thing.avoided);
  avoided.forEach(measure);
  return Object.values(limbs)
    .map((part) => isHarmless(part, avoided) || (park(part) && isHarmless(part, avoided)))
    .every(Boolean);
}
