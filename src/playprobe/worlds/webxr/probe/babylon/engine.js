// Finds a Babylon.js scene, also in a bundle with no global, and puts it on the stage.

import { clock } from "../clock.js";
import { headset, locate } from "../headset.js";
import { cached, spy, watchBirths, withValues, wrap } from "../hooks.js";
import { scale } from "../vectors.js";
import { rightHanded } from "./parts.js";
import { aimedByLaser, pickUnderMouse, watchPicks } from "./picks.js";
import { refresh, rootOf } from "./twins.js";

// Each scene gives itself this property as it is made, and minifiers leave its name alone.
const BIRTHMARK = "onAfterRenderCameraObservable";
const PERSPECTIVE = 0;

// Drawing is most of a frame's cost. Now and then is enough to compile and check the shaders.
const FRAMES_BETWEEN_DRAWS = 15;
const RENDER_HOOKS = ["BeforeRender", "BeforeBind", "BeforeDraw", "AfterRender", "Bind"].map(
  (name) => `_on${name}Observable`,
);

const adapters = new WeakMap();
const picture = { isWanted: false };

const hasHooks = (holder) => RENDER_HOOKS.some((name) => holder?.[name]?.hasObservers());

function drawSeldom(dispatch, _manager, [part]) {
  const isDue = picture.isWanted || clock.frame % FRAMES_BETWEEN_DRAWS === 0;
  const isHeard = [part.getRenderingMesh()._internalMeshDataInfo, part.getMaterial()].some(
    hasHooks,
  );
  if (isDue || isHeard || !part.effect?.isReady()) dispatch();
}

const layersOver = (scene) =>
  (scene.getEngine()._virtualScenes ?? []).filter((layer) => !layer.autoClear);

function drawLayers(scene, camera, parent) {
  const engine = scene.getEngine();
  engine.restoreDefaultFramebuffer();
  engine.clear(scene.clearColor, true, true, true);
  for (const layer of [scene, ...layersOver(scene)]) {
    withValues(layer, { _activeCamera: camera, particlesEnabled: false }, () =>
      layer._renderForCamera(camera, parent),
    );
  }
}

function draw(scene, eye, focus) {
  const headCamera = scene.activeCamera;
  if (headset.isFlat) return drawLayers(scene, headCamera);
  const [rig] = headCamera.rigCameras;
  const at = (point) => rig.position.clone().copyFromFloats(...rightHanded(point, scene));
  const pose = {
    parent: null,
    position: at(eye),
    rotation: rig.rotation.clone(),
    rotationQuaternion: rig.rotationQuaternion.clone(),
    upVector: at([0, 1, 0]),
    outputRenderTarget: null,
  };
  withValues(rig, pose, () => {
    rig.setTarget(at(focus));
    drawLayers(scene, rig, headCamera);
  });
}

function adapterFor(scene) {
  let aimed = [];
  watchPicks(scene, () => aimed);
  return {
    refresh() {
      refresh(scene, layersOver(scene));
      aimed = aimedByLaser(scene, layersOver(scene));
    },
    pickUnderMouse: () => pickUnderMouse(scene, aimed),
    draw: (eye, focus) => withValues(picture, { isWanted: true }, () => draw(scene, eye, focus)),
  };
}

function onRender(stage, scene, camera) {
  const [eye, other] = headset.isFlat ? [camera] : camera.rigCameras;
  const isView = headset.isFlat
    ? camera.mode === PERSPECTIVE && camera === (scene.activeCameras?.[0] ?? camera)
    : camera.getClassName() === "WebXRCamera";
  if (!isView || !eye || !scene.getEngine().scenes.includes(scene)) return;
  const adapter = cached(adapters, scene, () => adapterFor(scene));
  Object.assign(stage, { adapter, scene: rootOf(scene), shownAt: clock.frame });
  if (other) other._skipRendering = true;
  const matrix = rightHanded(eye.getWorldMatrix().m, scene);
  // A left-handed camera looks along +z.
  if (!scene.useRightHandedSystem) matrix.splice(8, 3, ...scale(matrix.slice(8, 11), -1));
  locate(matrix);
  if (!headset.isFlat) return;
  stage.camera = { projectionMatrix: { elements: camera.getProjectionMatrix().m } };
  adapter.pickUnderMouse();
}

/** No real hand lies exactly in the plane of the eyes, where its place on screen is infinite. */
function keepFinite(_scene, [, details = {}]) {
  for (const [name, value] of Object.entries(details)) if (value === -Infinity) details[name] = 0;
}

function adopt(stage, scene) {
  scene[BIRTHMARK].add((camera) => onRender(stage, scene, camera));
  // The scene is not yet whole.
  queueMicrotask(() => {
    const engine = scene.getEngine();
    // Shaders that compile on the side would be ready in another frame in each run.
    engine.getCaps().parallelShaderCompile = undefined;
    wrap(scene._renderingManager, "dispatch", drawSeldom);
    for (const phase of ["Move", "Down", "Up"]) spy(scene, `simulatePointer${phase}`, keepFinite);
    if (!stage.renderer || stage.isBlind) {
      Object.assign(stage, {
        renderer: { domElement: engine.getRenderingCanvas(), isBabylon: true },
        isBlind: false,
      });
    }
  });
}

export function watchBabylon(stage) {
  watchBirths(BIRTHMARK, (scene, value) => scene.getEngine && value?.add && adopt(stage, scene));
}
