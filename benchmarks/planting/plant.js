// Goes into a copy of a page, after a line that defines FAULTS and SELECTORS by entity.

const earlierUses = [];

const IS_DUE = {
  throws: () => true,
  "throws on a repeat": (name, { nth }) =>
    earlierUses.filter((each) => each === name).length === nth - 1,
  "throws after another use": (_, { after, directly }) =>
    directly ? earlierUses.at(-1) === after : earlierUses.includes(after),
};

/** A handler throws after its work, so that it shuts no way to the page's other faults. */
window.planted =
  (name, handler) =>
  (...args) => {
    const fault = FAULTS[name] ?? {};
    const throws = IS_DUE[fault.family]?.(name, fault);
    earlierUses.push(name);
    if (fault.family !== "dead handler") handler(...args);
    if (throws) fault.settings[fault.field].load();
  };

/** The names of the things to seal. */
window.sealed = Object.keys(FAULTS).filter((name) => FAULTS[name].family === "sealed object");

// In A-Frame, the click is met on its way to the entity's handlers.
addEventListener(
  "click",
  (event) => {
    const name = Object.keys(SELECTORS).find((each) => event.target.closest(SELECTORS[each]));
    if (FAULTS[name]?.family === "dead handler") event.stopImmediatePropagation();
    if (name) planted(name, () => {})();
  },
  { capture: true },
);

function sealInAFrame(name) {
  const entity = document.querySelector(SELECTORS[name]);
  entity.sceneEl.object3D.updateMatrixWorld(true);
  const bounds = new THREE.Box3().setFromObject(entity.object3D).expandByScalar(0.05);
  const crate = document.createElement("a-box");
  crate.setAttribute("position", bounds.getCenter(new THREE.Vector3()));
  crate.setAttribute("scale", bounds.getSize(new THREE.Vector3()));
  entity.sceneEl.append(crate);
}

addEventListener("renderstart", () => sealed.forEach(sealInAFrame), { capture: true, once: true });
