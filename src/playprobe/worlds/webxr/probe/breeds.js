// The type of an object, for coverage: those with the same listeners and scripts count as one.

import { listenersOf } from "./aframe.js";
import { cached, lineage } from "./hooks.js";

// These say how an A-Frame entity looks and where it is, and not what it does.
const LOOKS = /^(position|rotation|scale|visible|geometry|material|text|shadow|\w+-model)(__|$)/;
const digests = new WeakMap();

/** Closures of one function have the same text. */
function digestOf(listener) {
  const mix = (sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 16777619);
  return cached(digests, listener, () => [...String(listener)].reduce(mix, 0).toString(36));
}

function scriptsOn(node) {
  const el = node.el?.object3D === node ? node.el : null;
  const listeners = [
    ...Object.entries(node._listeners ?? {}),
    ...Object.entries(node.__r3f?.handlers ?? {}).map(([type, handler]) => [type, [handler]]),
    ...(el ? listenersOf(el) : []),
  ];
  return [
    ...Object.keys(el?.components ?? {}).filter((name) => !LOOKS.test(name)),
    ...listeners.flatMap(([type, all]) =>
      [...all].filter((each) => each instanceof Object).map((each) => type + digestOf(each)),
    ),
  ];
}

/** An app that picks with one ray for all tells its objects apart by their names and data. */
const tagsOf = ({ id, node }) => [id.replace(/[_-]?\d+/g, ""), ...Object.keys(node.userData ?? {})];

/** It is settled when the thing is first offered, since a change would count as an effect. */
export function breedOf(thing) {
  if (thing.breed) return thing.breed;
  const scripts = lineage(thing.node).slice(0, -1).flatMap(scriptsOn);
  return (thing.breed = (scripts.length ? scripts : tagsOf(thing)).sort().join(" ").toWellFormed());
}
