// A shooting range in plain WebGL, with no engine and no scene graph.

const VERTEX = `attribute vec2 corner; uniform mat4 projection, view; uniform vec4 ball; varying vec2 at;
  void main() { at = corner; gl_Position = projection * (view * vec4(ball.xyz, 1.) + vec4(corner * ball.w, 0., 0.)); }`;
const FRAGMENT = `precision mediump float; uniform vec3 colour; varying vec2 at;
  void main() { if (length(at) > 1.) discard; gl_FragColor = vec4(colour * (1. - .4 * dot(at, at)), 1.); }`;

function painter(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, FRAGMENT],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 1, -1, -1, 1, 1, 1]), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.clearColor(0.1, 0.12, 0.2, 1);
  const [projection, view, ball, colour] = ["projection", "view", "ball", "colour"].map((name) =>
    gl.getUniformLocation(program, name),
  );
  return (eye, targets) => {
    gl.uniformMatrix4fv(projection, false, eye.projectionMatrix);
    gl.uniformMatrix4fv(view, false, eye.transform.inverse.matrix);
    for (const target of targets) {
      gl.uniform4f(ball, ...target.centre, target.radius);
      gl.uniform3fv(colour, target.colour);
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    }
  };
}

function isHit({ centre, radius }, pose) {
  const offset = centre.map((at, i) => at - pose[12 + i]);
  const along = -offset.reduce((sum, part, i) => sum + part * pose[8 + i], 0);
  return along > 0 && Math.hypot(...offset) ** 2 - along ** 2 < radius ** 2;
}

export function openRange(isBuggy) {
  // Bug: the pea has no prize.
  const prizes = isBuggy ? {} : { pea: { colour: [1, 0.8, 0] } };
  const targets = [
    {
      centre: [-1, 1.5, -3],
      radius: 0.4,
      colour: [0.9, 0.3, 0.2],
      onHit() {
        this.colour.reverse();
      },
    },
    {
      centre: [1.3, 1.9, -2.7],
      radius: 0.06,
      colour: [0.3, 0.9, 0.3],
      onHit() {
        this.colour = prizes.pea.colour;
      },
    },
  ];

  document.querySelector("button").onclick = async () => {
    const gl = document.querySelector("canvas").getContext("webgl", { xrCompatible: true });
    const session = await navigator.xr.requestSession("immersive-vr", {
      requiredFeatures: ["local-floor"],
    });
    const layer = new XRWebGLLayer(session, gl);
    session.updateRenderState({ baseLayer: layer });
    const space = await session.requestReferenceSpace("local-floor");
    const paint = painter(gl);

    session.addEventListener("select", ({ frame, inputSource }) => {
      const pose = frame.getPose(inputSource.targetRaySpace, space).transform.matrix;
      targets.find((target) => isHit(target, pose))?.onHit();
    });
    session.requestAnimationFrame(function draw(_time, frame) {
      session.requestAnimationFrame(draw);
      gl.bindFramebuffer(gl.FRAMEBUFFER, layer.framebuffer);
      gl.clear(gl.COLOR_BUFFER_BIT);
      for (const eye of frame.getViewerPose(space).views) {
        const { x, y, width, height } = layer.getViewport(eye);
        gl.viewport(x, y, width, height);
        paint(eye, targets);
      }
    });
  };
}
