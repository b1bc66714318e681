// Listens in on the app's own raycasts: which come from the player, what they test and hit.

import { clock } from "./clock.js";
import { forwardOf, headset, limbs, whereIs } from "./headset.js";
import { spy } from "./hooks.js";
import { rayTargets } from "./instances.js";
import { castNarrowly, isPlainMesh } from "./narrowing.js";
import {
  distance,
  dot,
  reversed,
  rotate,
  scale,
  subtract,
  transform,
  transformDirection,
  unit,
} from "./vectors.js";

const NEAR_A_LIMB = 0.12;
const STILL_FRAMES = 2;
const IN_VIEW = 0.3;
export const STRAIGHT_AHEAD = { origin: [0, 0, 0], direction: [0, 0, -1] };

export const casting = {
  /** The button that is being worked, if any. */
  button: null,
  /** Whether casts go unheard, since they are not for choosing a thing. */
  isMuted: false,
  /** Above 0 inside a raycast, where three.js makes tests of distance of its own. */
  depth: 0,
  /** Raycasters that an engine ties to a limb, so that it need not be told from the ray. */
  owners: new Map(),
  /** By limb: the casts of the last frame with any while idle, and of each button's last press. */
  idle: new Map(),
  pressed: new Map(),
};
const spies = new WeakSet();
const spiedKinds = new WeakSet();
const listUses = new WeakMap();
let current = null;
let currentList = null;

function limbBehind(raycaster, origin, direction) {
  if (casting.isMuted) return undefined;
  if (casting.owners.has(raycaster)) return casting.owners.get(raycaster);
  if (headset.isFlat) {
    const isFromEye = distance(whereIs(limbs.head), origin) < NEAR_A_LIMB;
    return isFromEye && dot(headset.gaze, direction) > IN_VIEW ? limbs.head : undefined;
  }
  // A ray from the head that only feels for the ground does not follow its turns.
  return Object.values(limbs).find(
    (part) =>
      distance(whereIs(part), origin) < NEAR_A_LIMB &&
      (clock.frame - part.movedAt <= STILL_FRAMES || dot(forwardOf(part), direction) > 0.5),
  );
}

/** The ray as the limb holds it. Apps tilt and shift it, to suit a controller's model. */
function asHeld(part, origin, direction) {
  const back = reversed(part.turn);
  const along = unit(rotate(back, transformDirection(headset.unrig, direction)));
  const offset = rotate(back, subtract(transform(headset.unrig, origin), part.position));
  return { origin: subtract(offset, scale(along, dot(offset, along))), direction: along };
}

function begin(raycaster) {
  const [origin, direction] = [raycaster.ray.origin.toArray(), raycaster.ray.direction.toArray()];
  const part = limbBehind(raycaster, origin, direction);
  const { frame } = clock;
  const cast = {
    raycaster,
    frame,
    origin,
    direction,
    part,
    far: raycaster.far,
    button: casting.button,
    bare: headset.bare,
    tested: new Set(),
    hits: [],
    lists: [],
  };
  if (!part) return cast;
  if (frame - part.movedAt > STILL_FRAMES && !headset.isFlat)
    part.ray = asHeld(part, origin, direction);
  const log = casting.button ? casting.pressed : casting.idle;
  const earlier = log.get(part) ?? [];
  const since = casting.button ? casting.pressedAt : frame - 1;
  const stays = (other) =>
    other.frame > since || other.button !== cast.button || other.bare !== cast.bare;
  log.set(part, [...earlier.filter(stays), cast]);
  return cast;
}

function castOf(raycaster) {
  const { origin, direction } = raycaster.ray;
  const goesOn =
    current?.raycaster === raycaster &&
    current.frame === clock.frame &&
    current.button === casting.button &&
    current.origin[0] === origin.x &&
    current.origin[1] === origin.y &&
    current.origin[2] === origin.z &&
    current.direction[0] === direction.x &&
    current.direction[1] === direction.y;
  if (!goesOn) current = begin(raycaster);
  if (currentList && !current.lists.includes(currentList)) current.lists.push(currentList);
  return current;
}

/** A list that the app passes again and again also tells what it is going to test next time. */
function spyOnLists(kind) {
  spiedKinds.add(kind);
  spy(kind, "intersectObject", (_raycaster, [object]) => {
    currentList = object?.children?.length ? object.children : null;
  });
  spy(kind, "intersectObjects", (_raycaster, [objects]) => {
    if (!Array.isArray(objects)) return;
    const isKept = listUses.has(objects) || objects === objects[0]?.parent?.children;
    listUses.set(objects, true);
    currentList = isKept ? objects : null;
  });
}

/** Libraries swap `raycast` for their own at any time, so every node is checked in every step. */
export function spyOnRaycast(node) {
  const original = node.raycast;
  if (!original || spies.has(original)) return;
  let owner = node;
  while (!Object.hasOwn(owner, "raycast")) owner = Object.getPrototypeOf(owner);
  const isPlain = owner !== node && isPlainMesh(owner);
  owner.raycast = function (raycaster, hits) {
    const before = hits?.length;
    let result;
    casting.depth++;
    try {
      result = isPlain
        ? castNarrowly(original, this, raycaster, hits)
        : original.call(this, raycaster, hits);
    } finally {
      casting.depth--;
    }
    if (!raycaster?.ray || !hits) return result;
    const kind = Object.getPrototypeOf(raycaster);
    if (!spiedKinds.has(kind)) spyOnLists(kind);
    const cast = castOf(raycaster);
    if (cast.part) {
      cast.tested.add(this);
      rayTargets.add(this);
      for (const { distance: t, instanceId, batchId } of hits.slice(before))
        cast.hits.push({ object: this, distance: t, instance: instanceId ?? batchId });
    }
    return result;
  };
  spies.add(owner.raycast);
}

export const castsBy = (part) => [
  ...(casting.idle.get(part) ?? []),
  ...(casting.pressed.get(part) ?? []),
];
