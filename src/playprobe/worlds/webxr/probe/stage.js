// Finds the app's renderer and scene, and saves the cost of drawing it.

import { watchBabylon } from "./babylon/engine.js";
import { generator } from "./chance.js";
import { clock } from "./clock.js";
import { headset, locate } from "./headset.js";
import { cached, spy, withValues, wrap } from "./hooks.js";
import { facing, poseMatrix, subtract } from "./vectors.js";

const DRAW_CALLS = [
  "clear",
  "clearBufferfv",
  "blitFramebuffer",
  "drawArrays",
  "drawElements",
  "drawRangeElements",
  "drawArraysInstanced",
  "drawElementsInstanced",
];
const VIEW_DEGREES = 65;
const JPEG_QUALITY = 0.8;

export const stage = {
  renderer: null,
  scene: null,
  camera: null,
  /** For an engine other than three.js: `refresh()` for its scene, and `draw(eye, focus)`. */
  adapter: null,
  /** Whether the app draws with no engine that can be read. Its scene is then empty. */
  isBlind: false,
  /** The frame in which the scene was last shown in the headset. */
  shownAt: -1,
  /** The nodes that follow the controllers. */
  grips: new Set(),
  /** Whether the next frame goes through all of three.js, so that its shaders are checked. */
  rehearse: true,
};
// Rendering makes objects with random ids; that must not shift the numbers that the app draws.
export const drawing = { on: false, random: generator(0), usesWebGL: false };
const firstUses = new WeakMap();
const plainRenders = new WeakMap();
const xrCameras = new WeakMap();

/** Whether there is a scene that can be read, seen through a known camera. */
export const hasScene = () => Boolean(stage.scene) && !stage.isBlind;

/** three.js still updates its matrices and calls the scene's hooks, but finds nothing to draw. */
function renderNothing(scene, render) {
  const { visible, onBeforeRender, onAfterRender } = scene;
  const hooks = {
    visible,
    onBeforeRender(...args) {
      onBeforeRender.apply(scene, args);
      scene.visible = false;
    },
    onAfterRender(...args) {
      scene.visible = visible;
      onAfterRender.apply(scene, args);
    },
  };
  withValues(scene, hooks, render);
}

function renderAll(scene, render) {
  const { random } = clock;
  const { onAfterRender } = scene;
  const asTheApp = (...args) =>
    withValues(clock, { random }, () => onAfterRender.apply(scene, args));
  withValues(scene, { onAfterRender: asTheApp }, () =>
    withValues(clock, { random: drawing.random }, render),
  );
}

const weight = (scene) => scene?.children.length ?? -1;
// It was a method up to three.js r112, which A-Frame 1.0 has.
const isInXR = ({ xr }) => (xr?.isPresenting?.call ? xr.isPresenting() : xr?.isPresenting);

function onRender(render, renderer, [scene, camera]) {
  const target = renderer.getRenderTarget();
  const isOffScreen = target && !target.isXRRenderTarget;
  // Such a texture may be made only once, as an environment map is, and screenshots need it.
  const isFirstUse = isOffScreen && cached(firstUses, target, () => clock.frame) === clock.frame;
  if (drawing.on) return render();
  if (isFirstUse && scene !== stage.scene) return withValues(drawing, { on: true }, render);
  if (!scene.isScene) return render();
  // A page with no XR mode often draws through a composer, so off screen counts there.
  const isView =
    camera.isPerspectiveCamera && (headset.isFlat || (isInXR(renderer) && !isOffScreen));
  if (isView && (stage.shownAt < clock.frame || weight(scene) > weight(stage.scene))) {
    Object.assign(stage, { renderer, scene, camera, shownAt: clock.frame });
  }
  if (!(isView && scene === stage.scene)) return renderNothing(scene, render);
  if (stage.rehearse) renderAll(scene, render);
  else renderNothing(scene, render);
  stage.rehearse = false;
  const eye = headset.isFlat ? camera : xrCameras.get(renderer)?.cameras[0];
  if (eye) locate(eye.matrixWorld.elements);
}

/** IWER's layer has no framebuffer, where a headset's has. WebGPURenderer cannot do without. */
function giveLayersAFramebuffer() {
  const framebuffers = new WeakMap();
  Object.defineProperty(XRWebGLLayer.prototype, "framebuffer", {
    get() {
      const make = () => this.context.canvas.getContext("webgl2").createFramebuffer();
      return cached(framebuffers, this, make);
    },
  });
}

function adopt(renderer) {
  if (renderer.isWebGPURenderer) giveLayersAFramebuffer();
  plainRenders.set(renderer, renderer.render);
  if (!stage.renderer || stage.isBlind) Object.assign(stage, { renderer, isBlind: false });
  wrap(renderer, "render", onRender);
  // It is overheard, since in old releases each further call would add the head's pose again.
  wrap(renderer.xr, "getCamera", (call) => xrCameras.set(renderer, call()).get(renderer));
  for (const getter of ["getController", "getControllerGrip", "getHand"]) {
    wrap(renderer.xr, getter, (call) => {
      const grip = call();
      stage.grips.add(grip);
      return grip;
    });
  }
}

function onDraw(draw, { canvas }) {
  if (!stage.renderer && headset.device.activeSession) {
    const scene = { children: [], visible: true };
    Object.assign(stage, { renderer: { domElement: canvas }, scene, isBlind: true });
  }
  drawing.usesWebGL = true;
  if (stage.isBlind) stage.shownAt = clock.frame;
  if (drawing.on) draw();
}

export function watchStage(onScene) {
  for (const context of [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of DRAW_CALLS) wrap(context.prototype, name, onDraw);
  }
  watchBabylon(stage);
  window.__THREE_DEVTOOLS__ = new EventTarget();
  spy(window.__THREE_DEVTOOLS__, "dispatchEvent", (_hub, [{ detail }]) => {
    if (detail?.isScene) onScene(detail);
    else if (detail?.domElement && detail.render) adopt(detail);
  });
}

function drawn(draw) {
  return withValues(clock, { random: drawing.random }, () =>
    withValues(drawing, { on: true }, draw),
  );
}

/** Have `run(render)` draw a three.js scene onto the canvas, unnoticed by the app. */
export function drawAside(run) {
  const { renderer, scene } = stage;
  const target = renderer.getRenderTarget();
  const silent = { onBeforeRender() {}, onAfterRender() {} };
  const render = (lens) =>
    withValues(scene, silent, () => plainRenders.get(renderer).call(renderer, scene, lens));
  const draw = () => {
    const output = renderer.getOutputRenderTarget?.();
    renderer.setRenderTarget(null);
    if (output) renderer.setOutputRenderTarget(null);
    const result = run(render);
    if (output) renderer.setOutputRenderTarget(output);
    renderer.setRenderTarget(target);
    return result;
  };
  return drawn(() => withValues(renderer.xr, { enabled: false }, draw));
}

function lensAt(eye, focus) {
  const { camera, renderer } = stage;
  const { width, height } = renderer.domElement;
  const lens = new camera.constructor();
  const { near, far } = camera;
  Object.assign(lens, { fov: VIEW_DEGREES, aspect: width / height, near, far });
  lens.layers.mask = camera.layers.mask;
  lens.updateProjectionMatrix();
  lens.matrix.fromArray(poseMatrix(eye, facing(subtract(focus, eye))));
  lens.matrix.decompose(lens.position, lens.quaternion, lens.scale);
  return lens;
}

const canvasAsJpeg = () =>
  stage.renderer.domElement.toDataURL("image/jpeg", JPEG_QUALITY).split(",")[1];

/** A JPEG in base64, drawn with a camera of its own so that no frame has to pass. */
export function photograph(eye, focus) {
  if (stage.adapter) drawn(() => stage.adapter.draw(eye, focus));
  else drawAside((render) => render(lensAt(eye, focus)));
  return canvasAsJpeg();
}
