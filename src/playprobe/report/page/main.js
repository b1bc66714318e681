// Brings the sections to life.

import { all, one } from "./common.js";
import { Diagram } from "./diagram.js";
import { drawRoute, RunMap } from "./map.js";
import { drawProgress } from "./plots.js";
import { Scene } from "./scene.js";
import { Timeline } from "./timeline.js";

const data = JSON.parse(one("#data").textContent);

function onClick(selector, handle) {
  for (const element of all(selector)) element.addEventListener("click", () => handle(element));
}

function lightLinks(group, { cause, effect }) {
  const lit = all("path", group).filter(
    ({ dataset }) => dataset.cause === cause || dataset.effect === effect,
  );
  const isEnd = (name, side) =>
    name !== undefined && lit.some((path) => path.dataset[side] === name);
  for (const path of all("path", group)) path.classList.toggle("lit", lit.includes(path));
  for (const node of all("span", group)) {
    node.classList.toggle(
      "lit",
      isEnd(node.dataset.cause, "cause") || isEnd(node.dataset.effect, "effect"),
    );
  }
}

onClick("#unfold", () => {
  const open = all(".finding").some((finding) => !finding.open);
  for (const finding of all(".finding")) finding.open = open;
});

onClick(".shot", (button) => (button.ariaPressed = button.ariaPressed === "false"));

onClick(".copy", async (button) => {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  // A report that is served over plain HTTP has no clipboard.
  const copied = await navigator.clipboard?.writeText(command.textContent).then(
    () => true,
    () => false,
  );
  button.textContent = copied ? "Copied" : "Selected";
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
});

for (const group of all(".group")) {
  group.addEventListener("pointerover", ({ target }) =>
    lightLinks(group, target.matches("span") ? target.dataset : {}),
  );
  group.addEventListener(
    "pointerleave",
    ({ pointerType }) => pointerType === "mouse" && lightLinks(group, {}),
  );
}

if (data.atlas) {
  const scene = new Scene(data.atlas, data.findings);
  const map = new RunMap(scene);
  const findingOf = (element) => scene.findings[element.dataset.finding - 1];
  for (const canvas of all(".route canvas")) drawRoute(canvas, scene, findingOf(canvas));
  onClick(".route a", (link) => map.show(findingOf(link)));
}

if (data.timeline) {
  const timeline = new Timeline(data.timeline);
  onClick("[data-from]", ({ dataset }) =>
    timeline.show(...[dataset.from, dataset.to, dataset.at].map(Number)),
  );
}

if (data.diagram) {
  const diagram = new Diagram(data.diagram);
  onClick("[data-path]", ({ dataset }) => diagram.trace(dataset.path));
}

if (one("#progress")) drawProgress(one("#progress"), data.progress, data.seconds);
