// Tracked hands: poke the buttons, and pinch the bubble. No ray is ever cast.
// With `bugs`, the last button has no note.

import * as THREE from "three";
import { VRButton } from "three/addons/webxr/VRButton.js";
import { box, renderer, run, scene, whereIs } from "./room.js";

export function open({ bugs }) {
  renderer.xr.enabled = true;
  document.body.append(VRButton.createButton(renderer, { optionalFeatures: ["hand-tracking"] }));
  const hands = [renderer.xr.getHand(0), renderer.xr.getHand(1)];
  scene.add(...hands);
  const fingertips = () => hands.flatMap((hand) => hand.joints["index-finger-tip"] ?? []);

  box("console", 0x55606b, [1, 1.5, 0.3], [0, 0.75, -2]);
  const display = box("display", 0x111111, [0.6, 0.2, 0.02], [0, 1.35, -1.84]);
  const buttons = ["do", "re", "mi"].map((name, i) =>
    box(name, 0xf2f2f2, [0.05, 0.05, 0.02], [(i - 1) * 0.1, 1.1, -1.84]),
  );
  const notes = [0xd23c3c, 0x3aa66a, ...(bugs ? [] : [0x2f7fd0])].map((colour) => ({ colour }));

  const bubble = box("bubble", 0x88ddff, [0.08, 0.08, 0.08], [1.5, 1.4, -1]);
  for (const hand of hands) {
    hand.addEventListener("pinchstart", () => {
      const tip = whereIs(hand.joints["index-finger-tip"]);
      if (tip.distanceTo(bubble.position) < 0.06) bubble.visible = false;
    });
  }

  run(() => {
    for (const [i, button] of buttons.entries()) {
      const bounds = new THREE.Box3().setFromObject(button);
      const wasDown = button.isDown;
      button.isDown = fingertips().some((tip) => bounds.containsPoint(whereIs(tip)));
      if (button.isDown && !wasDown) display.material.color.set(notes[i].colour);
    }
  });
}
