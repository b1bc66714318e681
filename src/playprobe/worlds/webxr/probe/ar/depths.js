// Reads what depth the app's own drawing of an object leaves in the depth buffer.

import { cached, withValues } from "../hooks.js";
import { drawAside, stage } from "../stage.js";
import { facing, poseMatrix, subtract, unit } from "../vectors.js";

// WebGL cannot read depth back. So a row of pixels all look at one point of the object, a ladder
// of known depths is drawn along the row, and the last rung that shows gives the depth.
const [RUNGS, RUNG_METRES] = [400, 0.025];
const LENS_DEGREES = 0.1;
const LADDER = `#version 300 es
  uniform vec2 projection;
  void main() {
    float rung = float(gl_VertexID) + 0.5;
    float depth = projection.y / (rung * ${RUNG_METRES}) - projection.x;
    gl_Position = vec4(rung / ${RUNGS / 2}.0 - 1.0, 0.0, depth, 1.0);
    gl_PointSize = 1.0;
  }`;
const WHITE = `#version 300 es
  out lowp vec4 colour;
  void main() { colour = vec4(1.0); }`;

const ladders = new WeakMap();

function compileLadder(gl) {
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, LADDER],
    [gl.FRAGMENT_SHADER, WHITE],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return program;
}

/** In metres, or null if the object left no mark on the row. */
function readDepth(gl, projection) {
  const program = cached(ladders, gl, () => compileLadder(gl));
  gl.useProgram(program);
  gl.bindVertexArray(null);
  gl.uniform2f(gl.getUniformLocation(program, "projection"), projection[10], projection[14]);
  for (const feature of [gl.BLEND, gl.STENCIL_TEST]) gl.disable(feature);
  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(gl.LESS);
  gl.colorMask(true, false, false, false);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.drawArrays(gl.POINTS, 0, RUNGS);
  const row = new Uint8Array(4 * RUNGS);
  gl.readPixels(0, 0, RUNGS, 1, gl.RGBA, gl.UNSIGNED_BYTE, row);
  const isCovered = row.every((value, n) => n % 4 !== 3 || value > 0);
  const last = row.findLastIndex((value, n) => n % 4 === 0 && value > 127);
  return isCovered ? (Math.floor(last / 4) + 1) * RUNG_METRES : null;
}

/** Draw some meshes alone, through a lens that sees a single point. */
function depthOf(meshes, eye, direction) {
  const { renderer, scene, camera } = stage;
  const others = new Map();
  scene.traverse((node) => {
    if (node.material && !meshes.includes(node)) others.set(node, node.layers.mask);
  });
  return drawAside((draw) => {
    const lens = new camera.constructor(LENS_DEGREES, 1, camera.near, camera.far);
    lens.layers.mask = camera.layers.mask;
    lens.matrix.fromArray(poseMatrix(eye, facing(direction)));
    lens.matrix.decompose(lens.position, lens.quaternion, lens.scale);
    const kept = () => ({ copy: ({ x, y, z, w }) => [x, y, z, w] });
    const [viewport, scissor] = [renderer.getViewport(kept()), renderer.getScissor(kept())];
    const [isCut, alpha] = [renderer.getScissorTest(), renderer.getClearAlpha()];
    const row = [0, 0, RUNGS, 1].map((pixels) => pixels / renderer.getPixelRatio());
    try {
      for (const node of others.keys()) node.layers.mask = 0;
      renderer.setViewport(...row);
      renderer.setScissor(...row);
      renderer.setScissorTest(true);
      renderer.setClearAlpha(0);
      renderer.clear();
      withValues(renderer.shadowMap, { autoUpdate: false }, () =>
        withValues(renderer, { autoClear: false }, () =>
          withValues(scene, { background: null }, () => draw(lens)),
        ),
      );
      return readDepth(renderer.getContext(), lens.projectionMatrix.elements);
    } finally {
      for (const [node, mask] of others) node.layers.mask = mask;
      renderer.resetState();
      renderer.setViewport(...viewport);
      renderer.setScissor(...scissor);
      renderer.setScissorTest(isCut);
      renderer.setClearAlpha(alpha);
    }
  });
}

function isReadable(meshes) {
  const { isWebGL2, logarithmicDepthBuffer, reversedDepthBuffer, reverseDepthBuffer } =
    stage.renderer.capabilities;
  // What is see-through rightly writes no depth, and a skin's vertices are known only at rest.
  const isPlain = (mesh) =>
    !mesh.isSkinnedMesh && [mesh.material].flat().every((m) => !m.transparent);
  const isUsual = !(logarithmicDepthBuffer || reversedDepthBuffer || reverseDepthBuffer);
  return isWebGL2 && isUsual && meshes.every(isPlain);
}

/** How far an object is along one ray, and at what depth it is drawn there; or null. */
export function sampleDepth(pieces, eye) {
  const meshes = pieces.map((piece) => piece.object);
  if (!isReadable(meshes)) return null;
  const far = Math.min(RUNGS * RUNG_METRES - 1, stage.camera.far);
  for (const mark of pieces[0].marks(6)) {
    const direction = unit(subtract(mark, eye));
    const away = pieces.reduce((t, piece) => piece.hit(eye, direction, t), far);
    if (away === far || away < 2 * stage.camera.near) continue;
    const depth = depthOf(meshes, eye, direction);
    return depth === null ? null : [away, depth];
  }
  return null;
}
