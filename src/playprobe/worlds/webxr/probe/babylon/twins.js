// Mirrors a Babylon scene as the nodes that the probe reads.
//
// Each node becomes a group. A mesh's body hangs in that group beside its children, because in
// Babylon they inherit neither its visibility nor, as a rule, its handlers.

import { cached, lineage } from "../hooks.js";
import {
  buttonsIn,
  contentOf,
  guiOn,
  listenersOnControl,
  observersOf,
  rectangleOf,
} from "./gui.js";
import { checksum, colourOf, digest, geometryOf, materialsOn, rightHanded } from "./parts.js";

// ActionManager's triggers: pick, left pick, pick down and pick up; then the rest of the pointer's.
const PRESS_TRIGGERS = [1, 2, 5, 7];
const HOVER_TRIGGERS = [3, 4, 6, 8, 9, 10, 16];
const DRAGS = /^(PointerDrag|SixDofDrag|BaseSixDofDrag)$/;
const CONTROLLER = /^controller-\d+-.*-(pointer|grip)$/;
// What Babylon's XR features put into the scene.
const FURNITURE =
  /^(laserPointer|gazeTracker|teleportationTarget|teleportation path line|PickSphere|nearInteraction|jointParent|(left|right)-handJoint-\d+|XR-RigCamera: \d+)$/;
const STYLES = [
  "renderOutline",
  "outlineColor",
  "renderOverlay",
  "overlayColor",
  "showBoundingBox",
];

const [groups, bodies] = [new WeakMap(), new WeakMap()];

class Twin {
  constructor(source, placedBy) {
    Object.assign(this, { id: source.uniqueId, placedBy, children: [], visible: true });
  }

  get matrixWorld() {
    const matrix = this.placedBy.computeWorldMatrix();
    if (this.placedAt !== matrix.updateFlag) {
      this.placement = { elements: rightHanded(matrix.m, this.placedBy.getScene()) };
      this.placedAt = matrix.updateFlag;
    }
    return this.placement;
  }

  adopt(child) {
    child.parent = this;
    this.children.push(child);
    return child;
  }

  /** Babylon has picked already. This only tells those who listen in. */
  raycast({ distances }, hits) {
    if (distances.has(this)) hits.push({ distance: distances.get(this) });
  }
}

const twinOf = (twins, source, placedBy = source) =>
  cached(twins, source, () => new Twin(source, placedBy));

/** Of a mesh or of a GUI's button. */
export const bodyOf = (source) => bodies.get(source);

const controlAt = (node) => node.reservedDataStore?.GUI3D?.control;
const actionsOn = (node) => node.actionManager?.actions ?? [];
const dragsOn = (node) =>
  (node.behaviors ?? []).filter(
    ({ name, enabled, disabled }) => DRAGS.test(name) && enabled !== false && !disabled,
  );

function listenersOn(node) {
  const doing = (triggers) =>
    actionsOn(node)
      .filter((action) => triggers.includes(action.trigger))
      .map((action) => action.func ?? action.constructor);
  const control = controlAt(node);
  const ofControl = (...names) => (control?.node === node ? observersOf(control, names) : []);
  const drags = dragsOn(node).map((behavior) => behavior.constructor);
  return {
    click: [
      ...doing(PRESS_TRIGGERS),
      ...ofControl("onPointerClickObservable", "onPointerUpObservable", "onPointerDownObservable"),
    ],
    pointerover: [...doing(HOVER_TRIGGERS), ...ofControl("onValueChangedObservable"), ...drags],
    "drag-start": drags,
  };
}

const servesChildren = (node) =>
  node.actionManager?.isRecursive || dragsOn(node).length > 0 || controlAt(node)?.node === node;

/** Whether a press on a body would reach a handler. */
export const isHeeded = (body) =>
  lineage(body).some((node) => Object.values(node._listeners ?? {}).some((all) => all.length));

function stylesOf(mesh) {
  const { skeleton, morphTargetManager, instancedBuffers } = mesh;
  const glows = (layer) => layer.isEnabled && layer._meshes?.[mesh.uniqueId]?.color;
  return [
    ...STYLES.map((name) => (mesh.sourceMesh ?? mesh)[name]),
    Boolean(mesh.edgesRenderer),
    ...(mesh.getScene().effectLayers ?? []).map(glows).filter(Boolean),
    ...Object.values(instancedBuffers ?? {}),
    morphTargetManager?.influences,
    skeleton?.bones.reduce((sum, bone) => sum + checksum(bone.getLocalMatrix().m), 0),
    mesh.hasThinInstances && checksum(mesh._userThinInstanceBuffersStorage?.data.color ?? []),
  ];
}

function shapeBody(mesh) {
  const gui = guiOn(mesh);
  const content = gui && contentOf(gui.rootContainer);
  const instances = mesh.hasThinInstances && mesh._thinInstanceDataStorage.matrixData;
  return Object.assign(twinOf(bodies, mesh), {
    name: (controlAt(mesh)?.node === mesh && controlAt(mesh).name) || mesh.name,
    children: [],
    visible: mesh.isVisible,
    userData: mesh.metadata instanceof Object ? mesh.metadata : {},
    geometry: geometryOf(mesh),
    material: materialsOn(mesh, [...stylesOf(mesh), ...(content?.state ?? [])]),
    text: content?.text,
    isMesh: !mesh.getClassName().includes("Lines"),
    isInstancedMesh: Boolean(instances),
    count: instances ? mesh.thinInstanceCount : undefined,
    instanceMatrix: instances ? { array: instances, version: checksum(instances) } : undefined,
  });
}

function* buttonsOn(mesh) {
  const gui = guiOn(mesh);
  for (const control of gui ? buttonsIn(gui) : []) {
    const geometry = rectangleOf(control, gui, mesh);
    if (!geometry) continue;
    const { text, state } = contentOf(control);
    const button = twinOf(bodies, control, mesh);
    button.material ??= { visible: true, alphaTest: true };
    button.material.uniforms = { all: { value: state.map(digest).join() } };
    const { isChecked: checked, value, metadata, name } = control;
    yield Object.assign(button, {
      name,
      text,
      geometry,
      isMesh: true,
      visible: mesh.isVisible,
      userData: { ...(metadata instanceof Object ? metadata : {}), checked, value },
      _listeners: listenersOnControl(control),
    });
  }
}

function mirror(node, above) {
  if (FURNITURE.test(node.name)) return;
  const group = Object.assign(above.adopt(twinOf(groups, node)), {
    name: node.name,
    children: [],
    visible: node.isEnabled(false),
    isWorn: CONTROLLER.test(node.name) || "cameraRigMode" in node,
    isLight: "intensity" in node && "diffuse" in node,
    _listeners: undefined,
  });
  if (group.isLight)
    Object.assign(group, { intensity: node.intensity, color: colourOf(node.diffuse) });
  let holder = group;
  if ((node.sourceMesh ?? node).geometry && !node.isBlocked) {
    const body = Object.assign(group.adopt(shapeBody(node)), { _listeners: listenersOn(node) });
    for (const button of buttonsOn(node)) group.adopt(button);
    if (servesChildren(node) && body.visible) holder = body;
  }
  if (servesChildren(node) && holder === group) group._listeners = listenersOn(node);
  for (const child of node.getChildren()) mirror(child, holder);
}

/** What shows and belongs to no mesh. */
function backdropOf(scene) {
  const { clearColor, ambientColor, fogMode, fogColor, fogDensity, environmentTexture } = scene;
  const sprites = (scene.spriteManagers ?? []).flatMap((manager) => manager.sprites);
  const overlays = scene.textures.filter((texture) => texture.rootContainer && texture.layer);
  const parts = [
    ...[clearColor, ambientColor, fogMode, fogColor, fogDensity, environmentTexture],
    scene.imageProcessingConfiguration?.exposure,
    ...scene.particleSystems.filter((system) => system.isStarted() && system.isAlive()),
    ...sprites.flatMap(({ isVisible, position, cellIndex }) => [isVisible, position, cellIndex]),
    ...overlays.flatMap((gui) => contentOf(gui.rootContainer).state),
  ];
  return parts.map(digest).join();
}

export const rootOf = (scene) => twinOf(groups, scene);

/** Of the `layers` that Babylon draws over the scene, only the 3D GUI is the app's. */
export function refresh(scene, layers) {
  const root = Object.assign(rootOf(scene), { children: [], background: backdropOf(scene) });
  const isGui = (node) => [node, ...node.getDescendants(false)].some(controlAt);
  const tops = [...scene.rootNodes, ...layers.flatMap((layer) => layer.rootNodes.filter(isGui))];
  // Babylon reorders its list when a node leaves it.
  for (const node of tops.sort((a, b) => a.uniqueId - b.uniqueId)) mirror(node, root);
}
