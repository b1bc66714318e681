// Gets the app into an immersive session, as a user would.

import { aframeScene } from "./aframe.js";
import { clock } from "./clock.js";
import { headset } from "./headset.js";
import { isAvoided } from "./offers.js";
import { stage } from "./stage.js";

const STOCK_BUTTONS = "#VRButton, #XRButton, #ARButton";
const INVITATION =
  /\b(enter|start|launch|play|view)\b.{0,12}\b(vr|xr|ar|immersive)\b|^\W*(vr|xr|ar)\W*$/i;
const FRAMES_TO_LOOK = 12;
const FRAMES_TO_SET_UP = 60;
const FRAMES_BETWEEN_CLICKS = 30;

const clickedAlready = new Set();
let nextClickAt = 0;

export const isPresenting = () =>
  Boolean(headset.device.activeSession) && stage.shownAt === clock.frame;

/** Whether the page may still be setting up, so that a click now would be quicker than anyone's. */
export const isEarly = () => clock.frame < (stage.renderer ? FRAMES_TO_LOOK : FRAMES_TO_SET_UP);

const isForAR = (scene) =>
  scene.hasAttribute("ar-hit-test") ||
  scene.getAttribute("xr-mode-ui")?.XRMode === "ar" ||
  !headset.device.supportedSessionModes.includes("immersive-vr");

function invitations(selectors) {
  const labelOf = (element) => `${element.textContent} ${element.id.replace(/[-_]/g, " ")}`.trim();
  const worded = [
    ...document.querySelectorAll("button, [role=button], a:not([href]), [onclick]"),
  ].filter((element) =>
    [element.textContent, labelOf(element)].some((label) => INVITATION.test(label)),
  );
  const stock = [...document.querySelectorAll(STOCK_BUTTONS)].filter((element) => element.onclick);
  const found = aframeScene()
    ? []
    : [...stock, ...(isEarly() ? [] : worded)].filter((element) => !isAvoided(labelOf(element)));
  return [...selectors.flatMap((selector) => document.querySelector(selector) ?? []), ...found];
}

/** Take the next step towards a session, if one is due. `selectors` name what to click first. */
export function knock(selectors) {
  if (headset.device.activeSession || clock.frame < nextClickAt) return;
  const buttons = invitations(selectors).filter((element) => !element.disabled);
  const scene = aframeScene();
  const fresh = buttons.find((element) => !clickedAlready.has(element));
  const isNamed = fresh && selectors.some((selector) => fresh.matches(selector));
  if (!isNamed && !scene && headset.device.sessionOffered)
    return headset.device.grantOfferedSession();
  if (fresh) {
    clickedAlready.add(fresh);
    fresh.click();
  } else if (scene?.renderStarted) {
    scene.enterVR(isForAR(scene)).catch(() => {});
  } else {
    // A button may have been there before its handler was.
    return clickedAlready.clear();
  }
  nextClickAt = clock.frame + FRAMES_BETWEEN_CLICKS;
}

/** How far the page has come, for the message should it come no further. */
export function progress() {
  if (headset.refusal) return { stage: "refused", features: headset.refusal };
  if (headset.device.activeSession) return { stage: stage.renderer ? "session" : "foreign" };
  return { stage: stage.renderer ? "renderer" : "nothing" };
}
