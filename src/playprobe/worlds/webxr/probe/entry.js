// Gets the app into an immersive session, as a user would, or finds that it has none.

import { aframeScene, isForMouseOnly, listenersOf } from "./aframe.js";
import { clock } from "./clock.js";
import { desk, noticeHandlers } from "./desk.js";
import { notes } from "./effects.js";
import { headset } from "./headset.js";
import { wrap } from "./hooks.js";
import { isAvoided } from "./offers.js";
import { drawing, stage } from "./stage.js";
import { startup } from "./startup.js";

export const STOCK_BUTTONS = "#VRButton, #XRButton, #ARButton, .babylonVRicon";
const INVITATION =
  /\b(enter|start|launch|play|view)\b.{0,12}\b(vr|xr|ar|immersive)\b|^\W*(vr|xr|ar)\W*$/i;
const ASKS_FOR_A_SESSION = /\b(requestSession|enterXRAsync)\(/;
const PLAY = /^\W*((click|tap|press)( here)? to )?(play|start|begin)( game)?\W*$/i;
const INPUT = /^(key|mouse|pointer|touch|click|wheel)/;
const INVITING = "a[href], button, input, select, canvas, [onclick]";
const COVER = 0.25;
const FRAMES_TO_LOOK = 12;
const FRAMES_TO_SET_UP = 60;
const FRAMES_BETWEEN_CLICKS = 30;

const FRAMES_TO_SHOW_AN_ENGINE = 300;
const MOUSE_ONLY = "The scene has a cursor for the mouse alone, so it was played with no headset.";

const clickedAlready = new Set();
/** With a `fallback`, play starts as soon as there is a "page" or a "session", whatever it shows. */
export const page = { knowsXR: false, staysFlat: false, fallback: null };
let nextClickAt = 0;

/** A flat page may draw only when something changes. */
export function isPresenting() {
  const isInXR = Boolean(headset.device.activeSession);
  if (isInXR) return page.fallback === "session" || stage.shownAt === clock.frame;
  return headset.isFlat && headset.eye !== null && clock.frame >= nextClickAt;
}

/** With the fallback to a page: click what is named, and say whether play can start. */
export function openPage(selectors) {
  headset.isFlat = !headset.device.activeSession;
  if (clock.frame < Math.max(nextClickAt, FRAMES_TO_LOOK)) return false;
  const waiting = selectors.filter((selector) => !clickedAlready.has(selector));
  const element = waiting.length ? document.querySelector(waiting[0]) : null;
  if (element) {
    clickedAlready.add(waiting[0]);
    element.click();
    nextClickAt = clock.frame + FRAMES_BETWEEN_CLICKS;
  }
  const isReady = document.readyState === "complete" && !waiting.length;
  return isReady || clock.frame >= FRAMES_TO_SHOW_AN_ENGINE;
}

/** With `staysFlat`, the page is told that there is no headset. */
export function watchEntry(staysFlat) {
  page.staysFlat = staysFlat;
  wrap(navigator.xr, "isSessionSupported", (call) => {
    page.knowsXR = true;
    return staysFlat ? Promise.resolve(false) : call();
  });
}

const expectsXR = () => !page.staysFlat && Boolean(page.knowsXR || stage.renderer?.xr?.enabled);

function isFlatPage() {
  return (
    (stage.renderer?.xr?.getCamera || stage.renderer?.isBabylon) &&
    !aframeScene() &&
    clock.frame >= FRAMES_TO_SET_UP &&
    !expectsXR()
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

const labelOf = (element) => `${element.textContent} ${element.id.replace(/[-_]/g, " ")}`.trim();

/** A button that shows only an icon is known by its hint, or by the text of its handler. */
function invites(element) {
  const labels = [element.textContent, labelOf(element), element.title, element.ariaLabel ?? ""];
  const handlers = [element.onclick, ...(listenersOf(element).get("click") ?? [])];
  return (
    labels.some((label) => INVITATION.test(label)) ||
    (element.checkVisibility() && ASKS_FOR_A_SESSION.test(handlers))
  );
}

function invitations(selectors) {
  const worded = [
    ...document.querySelectorAll("button, [role=button], a:not([href]), [onclick]"),
  ].filter(invites);
  const stock = [...document.querySelectorAll(STOCK_BUTTONS)].filter((element) => element.onclick);
  const found =
    aframeScene() || page.staysFlat
      ? []
      : [...stock, ...(isEarly() ? [] : worded)].filter((element) => !isAvoided(labelOf(element)));
  return [...selectors.flatMap((selector) => document.querySelector(selector) ?? []), ...found];
}

/** Take the next step towards a session, if one is due. `selectors` name what to click first. */
export function knock(selectors) {
  const staysOut = headset.isFlat && !headset.hasBeenWorn;
  if (headset.device.activeSession || staysOut || clock.frame < nextClickAt) return;
  const buttons = invitations(selectors).filter((element) => !element.disabled);
  const scene = aframeScene();
  const fresh = buttons.find((element) => !clickedAlready.has(element));
  const isNamed = fresh && selectors.some((selector) => fresh.matches(selector));
  if (!isNamed && !scene && !page.staysFlat && headset.device.sessionOffered)
    return headset.device.grantOfferedSession();
  if (fresh) {
    clickedAlready.add(fresh);
    fresh.click();
  } else if (scene?.renderStarted && (page.staysFlat || isForMouseOnly(scene))) {
    if (!page.staysFlat) notes.add(MOUSE_ONLY);
    return goFlat();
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

/** Let `knock` start over, after a session has ended. */
export function knockAgain() {
  clickedAlready.clear();
  nextClickAt = 0;
}

function isDeaf() {
  noticeHandlers();
  return (
    ![...desk.heard].some((type) => INPUT.test(type)) &&
    !document.querySelector(INVITING) &&
    ![...document.querySelectorAll("body *")].some((element) => element.onclick)
  );
}

/** How far the page has come, for the message should it come no further. */
export function progress() {
  if (startup.problem) return { stage: "startup", problem: startup.problem };
  if (headset.refusal) return { stage: "refused", features: headset.refusal };
  if (headset.device.activeSession) return { stage: "session", isDark: !drawing.usesWebGL };
  const deaf = isDeaf();
  if (expectsXR() && !headset.isFlat) return { stage: "outside", isDeaf: deaf };
  const mayYetShow = !headset.isFlat && (window.__THREE__ || stage.renderer || aframeScene());
  const isFinal = !mayYetShow && !deaf && clock.frame >= FRAMES_TO_SHOW_AN_ENGINE;
  return { stage: "page", isDeaf: deaf, isFinal };
}
