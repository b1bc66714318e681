// Gets the app into an immersive session, as a user would, or finds that it has none.

import { aframeScene } from "./aframe.js";
import { clock } from "./clock.js";
import { headset } from "./headset.js";
import { wrap } from "./hooks.js";
import { isAvoided } from "./offers.js";
import { stage } from "./stage.js";
import { startup } from "./startup.js";

export const STOCK_BUTTONS = "#VRButton, #XRButton, #ARButton, .babylonVRicon";
const INVITATION =
  /\b(enter|start|launch|play|view)\b.{0,12}\b(vr|xr|ar|immersive)\b|^\W*(vr|xr|ar)\W*$/i;
const PLAY = /^\W*((click|tap|press)( here)? to )?(play|start|begin)( game)?\W*$/i;
const COVER = 0.25;
const FRAMES_TO_LOOK = 12;
const FRAMES_TO_SET_UP = 60;
const FRAMES_BETWEEN_CLICKS = 30;

const clickedAlready = new Set();
const page = { knowsXR: false, staysFlat: false };
let nextClickAt = 0;

/** A flat page may draw only when something changes. */
export const isPresenting = () =>
  headset.isFlat
    ? headset.eye !== null && clock.frame >= nextClickAt
    : Boolean(headset.device.activeSession) && stage.shownAt === clock.frame;

/** With `staysFlat`, the page is told that there is no headset. */
export function watchEntry(staysFlat) {
  page.staysFlat = staysFlat;
  wrap(navigator.xr, "isSessionSupported", (call) => {
    page.knowsXR = true;
    return staysFlat ? Promise.resolve(false) : call();
  });
}

function isFlatPage() {
  const { xr } = stage.renderer ?? {};
  const hasNoXR = !page.knowsXR && !xr?.enabled;
  return (
    (xr?.getCamera || stage.renderer?.isBabylon) &&
    !aframeScene() &&
    clock.frame >= FRAMES_TO_SET_UP &&
    (page.staysFlat || hasNoXR)
  );
}

/** Click away what asks for a click before play: a button that says so, or a veil over the view. */
function goFlat() {
  headset.isFlat = true;
  const canvas = stage.renderer.domElement;
  const covers = (element) => {
    const { width, height } = element.getBoundingClientRect();
    return width * height > COVER * innerWidth * innerHeight && !element.contains(canvas);
  };
  const stack = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  const isVeiled =
    stack.slice(0, Math.max(0, stack.indexOf(canvas)) || undefined).some(covers) &&
    stack[0] !== canvas;
  const button = [...document.querySelectorAll("button, [role=button]")].find(
    (element) => element.checkVisibility() && PLAY.test(element.textContent),
  );
  const opener = button ?? (isVeiled ? stack[0] : null);
  if (opener && !isAvoided(opener.textContent)) opener.click?.();
  dispatchEvent(new Event("resize"));
  nextClickAt = clock.frame + FRAMES_TO_LOOK;
}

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
  const found =
    aframeScene() || page.staysFlat
      ? []
      : [...stock, ...(isEarly() ? [] : worded)].filter((element) => !isAvoided(labelOf(element)));
  return [...selectors.flatMap((selector) => document.querySelector(selector) ?? []), ...found];
}

/** Take the next step towards a session, if one is due. `selectors` name what to click first. */
export function knock(selectors) {
  if (headset.device.activeSession || headset.isFlat || clock.frame < nextClickAt) return;
  const buttons = invitations(selectors).filter((element) => !element.disabled);
  const scene = aframeScene();
  const fresh = buttons.find((element) => !clickedAlready.has(element));
  const isNamed = fresh && selectors.some((selector) => fresh.matches(selector));
  if (!isNamed && !scene && !page.staysFlat && headset.device.sessionOffered)
    return headset.device.grantOfferedSession();
  if (fresh) {
    clickedAlready.add(fresh);
    fresh.click();
  } else if (scene?.renderStarted) {
    scene.enterVR(isForAR(scene)).catch(() => {});
  } else if (isFlatPage()) {
    return goFlat();
  } else {
    // A button may have been there before its handler was.
    return clickedAlready.clear();
  }
  nextClickAt = clock.frame + FRAMES_BETWEEN_CLICKS;
}

/** How far the page has come, for the message should it come no further. */
export function progress() {
  if (startup.problem) return { stage: "startup", problem: startup.problem };
  if (headset.isFlat) return { stage: "flat" };
  if (headset.refusal) return { stage: "refused", features: headset.refusal };
  if (headset.device.activeSession) return { stage: stage.renderer ? "session" : "foreign" };
  return { stage: stage.renderer ? "renderer" : "nothing" };
}
