// Two rooms in Babylon.js. With `isBuggy`, five bugs are planted, each marked below.

export async function openMuseum(BABYLON, GUI, isBuggy) {
  const { ActionManager, Color3, ExecuteCodeAction, Vector3 } = BABYLON;
  const engine = new BABYLON.Engine(document.querySelector("canvas"));
  const scene = new BABYLON.Scene(engine);
  new BABYLON.FreeCamera("camera", new Vector3(0, 1.6, 0), scene);
  new BABYLON.HemisphericLight("light", new Vector3(0.3, 1, -0.5), scene);

  function box(name, position, [width, height, depth], colour) {
    const mesh = BABYLON.CreateBox(name, { width, height, depth }, scene);
    mesh.position.set(...position);
    mesh.material = new BABYLON.StandardMaterial(name, scene);
    mesh.material.diffuseColor = Color3.FromHexString(colour);
    return mesh;
  }

  function exhibit(name, position, colour, onPick) {
    const mesh = box(name, position, [0.3, 0.3, 0.3], colour);
    mesh.actionManager = new ActionManager(scene);
    mesh.actionManager.registerAction(
      new ExecuteCodeAction(ActionManager.OnPickTrigger, () => onPick(mesh)),
    );
    return mesh;
  }

  const floor = box("floor", [0, -0.05, 2], [6, 0.1, 8], "#8a7f6d");
  box("west_wall", [-3, 1.25, 2], [0.2, 2.5, 8], "#d8d2c4");
  box("east_wall", [3, 1.25, 2], [0.2, 2.5, 8], "#d8d2c4");
  box("south_wall", [0, 1.25, -2], [6, 2.5, 0.2], "#d8d2c4");
  box("north_wall", [0, 1.25, 6], [6, 2.5, 0.2], "#d8d2c4");
  box("left_screen", [-1.8, 1.25, 3], [2.4, 2.5, 0.2], "#b9c4d0");
  box("right_screen", [1.8, 1.25, 3], [2.4, 2.5, 0.2], "#b9c4d0");
  const door = box("door", [0, 1.25, 3], [1.2, 2.5, 0.2], "#6b4423");
  door.metadata = { open: false };

  exhibit("lever", [-1, 1.2, 2.7], "#cc3333", () => {
    door.metadata.open = !door.metadata.open;
    door.setEnabled(!door.metadata.open);
  });
  // Bug: the vase has no plaque.
  const plaques = isBuggy ? {} : { vase: { turn: 0.4 } };
  exhibit("vase", [2, 1.2, 5], "#3366cc", (vase) => vase.addRotation(0, plaques.vase.turn, 0));
  const coin = exhibit("coin", [-2, 1.2, 1], "#e0b020", (mesh) => (mesh.position.y += 0.02));
  // Bug: no ray can hit the coin.
  coin.isPickable = !isBuggy;
  const puck = box("puck", [2, 1, 0], [0.3, 0.1, 0.3], "#333333");
  puck.addBehavior(new BABYLON.PointerDragBehavior());

  const board = BABYLON.CreatePlane("board", { size: 1 }, scene);
  board.position.set(1.6, 1.5, 2.85);
  const menu = new GUI.StackPanel();
  GUI.AdvancedDynamicTexture.CreateForMesh(board, 256, 256).addControl(menu);
  const count = new GUI.TextBlock("count", "Visitors: 0");
  menu.addControl(Object.assign(count, { height: "64px", color: "black" }));

  function button(name, words, onClick) {
    const control = GUI.Button.CreateSimpleButton(name, words);
    menu.addControl(Object.assign(control, { height: "64px", color: "white", background: "teal" }));
    control.onPointerClickObservable.add(onClick);
  }

  let visitors = 0;
  button("sign_in", "Sign in", () => {
    count.text = `Visitors: ${++visitors}`;
    // Bug: the third visitor is one too many.
    if (isBuggy && visitors === 3) console.error("The guest book is full");
  });
  button("dim", "Dim the light", () => {
    // Bug: a light's strength is its `intensity`.
    const field = isBuggy ? "brightness" : "intensity";
    scene.lights[0][field] = scene.lights[0][field] === 0.5 ? 1 : 0.5;
  });

  const pendulum = box("pendulum", [-2.5, 2, -1], [0.2, 0.2, 0.2], "#999999");
  const swing = new GUI.Button3D("swing");
  new GUI.GUI3DManager(scene).addControl(swing);
  swing.position.set(-2, 1.5, 2.8);
  swing.scaling.setAll(0.4);
  swing.content = Object.assign(new GUI.TextBlock("", "Swing"), { color: "white", fontSize: 60 });
  // Bug: there is no `width`, so the pendulum's place is no number.
  const arc = isBuggy ? { wide: 0.3 } : { width: 0.3 };
  swing.onPointerUpObservable.add(
    () => (pendulum.position.z = -Math.sign(pendulum.position.z) * arc.width),
  );

  await BABYLON.WebXRDefaultExperience.CreateAsync(scene, { floorMeshes: [floor] });
  engine.runRenderLoop(() => scene.render());
}
