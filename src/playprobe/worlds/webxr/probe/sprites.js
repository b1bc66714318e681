// What takes the pointer in the canvas of a Phaser, PixiJS or PlayCanvas game. Each engine's input
// system has a list of them, and is known by a property that it gives itself.

import { watchBirths } from "./hooks.js";

const middleOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
const childrenOf = (node) => node.children ?? node.list ?? [];

function wordsOn(node) {
  const text = node.text ?? node.element?.text;
  return (typeof text === "string" && text) || childrenOf(node).map(wordsOn).find(Boolean);
}

function* ofPhaser2({ interactiveItems, game }) {
  for (const { enabled, sprite } of interactiveItems.list) {
    if (!(enabled && sprite?.worldVisible)) continue;
    const [x, y] = middleOf(sprite.getBounds());
    yield [sprite, sprite.name || sprite.key, [x / game.width, y / game.height]];
  }
}

function* ofPhaser(input) {
  if (!input.isActive()) return;
  const { width, height } = input.manager.game.scale;
  const camera = input.cameras.main;
  for (const each of input._list.filter((one) => input.manager.inputCandidate(one, camera))) {
    const [x, y] = each.getBounds ? middleOf(each.getBounds()) : [each.x, each.y];
    const { scrollFactorX, scrollFactorY } = each.parentContainer ?? each;
    const across = (x - camera.scrollX * scrollFactorX - camera.width / 2) * camera.zoom;
    const down = (y - camera.scrollY * scrollFactorY - camera.height / 2) * camera.zoom;
    const [left, top] = middleOf(camera);
    yield [each, each.name || each.texture?.key, [(left + across) / width, (top + down) / height]];
  }
}

function* ofPixi(events, node = events.renderer.lastObjectRendered) {
  if (!node?.visible || node.eventMode === "none") return;
  if (node.interactive && node.parent) {
    const [[x, y], { width, height }] = [middleOf(node.getBounds()), events.renderer.screen];
    yield [node, "label" in node ? node.label : node.name, [x / width, y / height]];
  }
  for (const child of node.interactiveChildren ? childrenOf(node) : [])
    yield* ofPixi(events, child);
}

function* ofPlayCanvas({ _elements: elements, _target: canvas }) {
  for (const { entity, screen, canvasCorners: corners } of elements) {
    if (!(entity.enabled && screen?.screen.screenSpace)) continue;
    const [x, y] = ["x", "y"].map((axis) => (corners[0][axis] + corners[2][axis]) / 2);
    yield [entity, entity.name, [x / canvas.clientWidth, y / canvas.clientHeight]];
  }
}

const ENGINES = {
  interactiveItems: { list: ofPhaser2, canvasOf: (input) => input.game?.canvas },
  dragDistanceThreshold: { list: ofPhaser, canvasOf: (input) => input.manager?.canvas },
  rootBoundary: { list: ofPixi, canvasOf: (events) => events.domElement },
  _selectEventsAttached: { list: ofPlayCanvas, canvasOf: (input) => input._target },
};
const systems = new Map();

export function watchSprites() {
  for (const [birthmark, engine] of Object.entries(ENGINES))
    watchBirths(birthmark, (system) => systems.set(system, engine));
}

/** Each as its words or its name, and its middle in shares of the canvas's width and height. */
export function spritesOn(canvas) {
  const found = [];
  for (const [system, { list, canvasOf }] of systems) {
    try {
      if (canvasOf(system) !== canvas) continue;
      for (const [node, name, spot] of list(system))
        found.push([wordsOn(node) || (typeof name === "string" && name) || "sprite", spot]);
    } catch {
      // A release that is built otherwise is clicked blindly.
    }
  }
  return found.filter(([, spot]) => spot.every((share) => share >= 0 && share <= 1));
}
