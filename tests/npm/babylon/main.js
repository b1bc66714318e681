import { ActionManager } from "@babylonjs/core/Actions/actionManager.js";
import { ExecuteCodeAction } from "@babylonjs/core/Actions/directActions.js";
import { PointerDragBehavior } from "@babylonjs/core/Behaviors/Meshes/pointerDragBehavior.js";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreatePlane } from "@babylonjs/core/Meshes/Builders/planeBuilder.js";
import { Scene } from "@babylonjs/core/scene.js";
import { WebXRDefaultExperience } from "@babylonjs/core/XR/webXRDefaultExperience.js";
import "@babylonjs/core/Animations/animatable.js";
import { AdvancedDynamicTexture } from "@babylonjs/gui/2D/advancedDynamicTexture.js";
import { Button } from "@babylonjs/gui/2D/controls/button.js";
import { StackPanel } from "@babylonjs/gui/2D/controls/stackPanel.js";
import { TextBlock } from "@babylonjs/gui/2D/controls/textBlock.js";
import { Button3D } from "@babylonjs/gui/3D/controls/button3D.js";
import { GUI3DManager } from "@babylonjs/gui/3D/gui3DManager.js";
import { openMuseum } from "../../../examples/babylon/museum.js";

openMuseum(
  {
    ActionManager,
    Color3,
    CreateBox,
    CreatePlane,
    Engine,
    ExecuteCodeAction,
    FreeCamera,
    HemisphericLight,
    PointerDragBehavior,
    Scene,
    StandardMaterial,
    Vector3,
    WebXRDefaultExperience,
  },
  { AdvancedDynamicTexture, Button, Button3D, GUI3DManager, StackPanel, TextBlock },
  location.search !== "?fixed",
);
