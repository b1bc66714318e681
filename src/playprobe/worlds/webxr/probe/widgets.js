// The elements of the page that take the pointer, by names that last.

import { listenersOf } from "./aframe.js";
import { desk } from "./desk.js";
import { notes } from "./effects.js";
import { writingOnCanvas } from "./looks.js";
import { tidy, wordsOf } from "./names.js";
import { isAvoided, offers } from "./offers.js";
import { spritesOn } from "./sprites.js";
import { hasScene, stage } from "./stage.js";

const CONTROLS =
  "a[href], button, input, select, textarea, summary, option, [role=button], [onclick]";
const PRESSES = ["click", "dblclick", "mousedown", "pointerdown", "touchstart", "drop"];
const MOST_ELEMENTS = 5000;
const MOST_LABELS = 20;
const MOST_SPRITES = 100;
const LONGEST_LABEL = 80;
const LARGEST_BUTTON = 0.1;
const LARGEST_EMBED = 1 / 3;
const UNREADABLE =
  "The words on the page's canvas cannot be read, so with `avoid` it is never clicked.";

/** An element and all that holds it, also across shadow roots. */
export function ancestry(element) {
  const elements = [];
  for (let each = element; each; each = each.parentElement ?? each.parentNode?.host)
    elements.push(each);
  return elements;
}

export function elementAt(x, y, root = document) {
  const element = root.elementFromPoint(x, y) ?? root.host ?? document.documentElement;
  const inner = element.shadowRoot;
  return inner && inner !== root ? elementAt(x, y, inner) : element;
}

function labelOf(element) {
  const isButton = ["button", "submit", "reset"].includes(element.type);
  const text = element.matches("select, textarea, canvas") ? "" : element.textContent.trim();
  const said = text || (isButton && element.value) || element.labels?.[0]?.textContent;
  const label = said || element.ariaLabel || element.title || element.alt || element.placeholder;
  return (label ?? "").trim().replace(/\s+/g, " ").slice(0, LONGEST_LABEL).toWellFormed();
}

/** By its own words, or by the names and words of a control that it is part of. */
export function isAvoidedElement(element) {
  if (!offers.avoid.length) return false;
  const wordsOn = (each) => {
    const speaks = each.matches(`${CONTROLS}, label`) || !each.querySelector(":not(b, i, img, br)");
    const hints = ["id", "class", "href", "aria-label", "title", "alt"];
    return [...hints.map((name) => each.getAttribute(name) ?? ""), speaks ? labelOf(each) : ""];
  };
  const holders = ancestry(element).filter((each) => !each.matches("html, body"));
  const labelled = holders.flatMap((each) => each.control ?? []);
  return [...holders, ...labelled].flatMap(wordsOn).some(isAvoided);
}

/** Whether no event of the pointer may go to it. */
export function isOffLimits(element) {
  if (element.closest("button:disabled, input:disabled, select:disabled")) return true;
  const isUnread =
    element.localName === "canvas" && !(element === stage.renderer?.domElement && hasScene());
  if (!offers.avoid.length || !isUnread) return isAvoidedElement(element);
  notes.add(UNREADABLE);
  return true;
}

function* elementsIn(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
  }
}

const hearsPresses = (element) =>
  PRESSES.some((type) => element[`on${type}`] || listenersOf(element).get(type)?.size);

/** A handler further up may serve many elements, which then show by the mouse's shape. */
function invitesTheMouse(element) {
  const isHand = (each) => each && /^(pointer|grab)$/.test(getComputedStyle(each).cursor);
  return isHand(element) && !isHand(element.parentElement);
}

const loadsAPage = (element) =>
  element.matches("a[href]:not([href^='#'], [href^='javascript:' i])") && !hearsPresses(element);

function kindOf(element, { width, height }) {
  if (element.type === "range") return "slider";
  if (element.localName === "select") return "list";
  if (element.matches("textarea, input:read-write")) return "text";
  if (loadsAPage(element)) return "link";
  const isLarge = width * height > LARGEST_BUTTON * innerWidth * innerHeight;
  const isArea =
    element.matches("canvas, [draggable=true]") ||
    listenersOf(element).has("drop") ||
    (isLarge && !element.matches(CONTROLS));
  return isArea ? "area" : "button";
}

function widgetOf(element) {
  // An A-Frame entity is an element too, but is found in the scene.
  if (element.isNode || element.matches("option, html")) return [];
  if (!element.checkVisibility({ visibilityProperty: true })) return [];
  const isControl = element.matches(`${CONTROLS}, canvas, [draggable=true]`);
  if (!isControl && !hearsPresses(element) && !invitesTheMouse(element)) return [];
  const box = element.getBoundingClientRect();
  if (!box.width || !box.height) return [];
  const [kind, label] = [kindOf(element, box), labelOf(element)];
  const words = kind === "area" ? "" : wordsOf(label);
  const type = tidy(element.id) || words || tidy(element.classList[0]) || element.localName;
  const widget = { type, kind, label: kind === "area" ? "" : label, element };
  const written = [...writingOnCanvas(element)].filter(([text]) => wordsOf(text));
  const spots = [...spritesOn(element).slice(0, MOST_SPRITES), ...written.slice(0, MOST_LABELS)];
  const labels = spots.map(([text, spot]) => {
    const name = `${type}/${wordsOf(text) || "sprite"}`;
    return {
      type: name,
      kind: "button",
      label: text.slice(0, LONGEST_LABEL).toWellFormed(),
      element,
      spot,
    };
  });
  return [widget, ...labels];
}

/** All that are shown, by id, whether or not something lies over them. */
export function findWidgets() {
  const widgets = new Map();
  const counts = new Map();
  for (const widget of [...elementsIn(document)].slice(0, MOST_ELEMENTS).flatMap(widgetOf)) {
    const count = counts.set(widget.type, (counts.get(widget.type) ?? 0) + 1).get(widget.type);
    widgets.set(count > 1 ? `${widget.type}#${count}` : widget.type, widget);
  }
  return widgets;
}

const isInView = ([x, y]) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

function pixelOf({ element, spot = [0.5, 0.5] }, shares = spot) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left + (width - 1) * shares[0], top + (height - 1) * shares[1]].map(Math.round);
}

/** Where a spot of a widget is, once the page has been scrolled to show it. */
export function scrollTo(widget, shares) {
  const [x, y] = pixelOf(widget, shares);
  if (!isInView([x, y]) || !ancestry(elementAt(x, y)).includes(widget.element))
    widget.element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const pixel = pixelOf(widget, shares);
  return isInView(pixel) ? pixel : null;
}

function canBeReached(id, widget) {
  const { element, kind } = widget;
  if (isAvoidedElement(element)) notes.add(`${id} is never used, because \`avoid\` matches it.`);
  if (isOffLimits(element)) return false;
  const pixel = pixelOf(widget);
  if (!isInView(pixel)) return pixel[0] + scrollX >= 0 && pixel[1] + scrollY >= 0;
  return kind === "area" || ancestry(elementAt(...pixel)).includes(element);
}

/** The address of a frame that may hold the game itself, unlike an advert or a video. */
export function unplayedFrame() {
  const mayBeTheGame = (frame) => {
    const share = (frame.offsetWidth * frame.offsetHeight) / (innerWidth * innerHeight);
    const isLarge = share > (frame.contentDocument ? LARGEST_BUTTON : LARGEST_EMBED);
    return isLarge && !isAvoidedElement(frame) && !isAvoided(frame.src);
  };
  return [...document.querySelectorAll("iframe[src]")].find(mayBeTheGame)?.getAttribute("src");
}

/** Those that the pointer can be put on now. */
export function listWidgets() {
  if (desk.lock) return [];
  const reached = [...findWidgets()].filter(([id, widget]) => canBeReached(id, widget));
  return reached.map(([id, { kind, label }]) => ({ id, kind, label }));
}
