// What a browser does to form fields for real input, and leaves undone for a script's events.

import { isAvoidedElement } from "./widgets.js";

const FOCUSABLE = "a[href], button, input, select, textarea, [tabindex], [contenteditable]";
const TEXT_TYPES = ["text", "textarea", "search", "email", "url", "tel", "password", "number"];

/** The fields that have been typed in since their last `change`. */
const edited = new WeakSet();

export const takesText = (element) => TEXT_TYPES.includes(element?.type) && !element.readOnly;

export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body ? null : element;
}

const tell = (element, type) => element.dispatchEvent(new Event(type, { bubbles: true }));

export function setValue(element, value) {
  const before = element.value;
  // React watches the element's own `value`, and would take the event for an echo of itself.
  Reflect.set(Object.getPrototypeOf(element), "value", value, element);
  if (element.value === before) return;
  edited.add(element);
  tell(element, "input");
}

export function commit(element) {
  if (edited.delete(element)) tell(element, "change");
}

export function focusOn(element) {
  const [before, next] = [focused(), element.closest(FOCUSABLE)];
  if (before === next) return;
  commit(before);
  if (next) next.focus({ preventScroll: true });
  else before.blur();
}

export function insert(character) {
  const field = focused();
  if (!takesText(field) || field.value.length === field.maxLength) return;
  if (field.type !== "number" || /\d/.test(character)) setValue(field, field.value + character);
}

export function erase() {
  const field = focused();
  if (takesText(field)) setValue(field, field.value.slice(0, -1));
}

/** Enter in a field presses its form's first button. */
export function submit() {
  const field = focused();
  if (!takesText(field) || field.type === "textarea") return;
  commit(field);
  const button = [...(field.form?.elements ?? [])].find(({ type }) => type === "submit");
  if (!button) field.form?.requestSubmit();
  else if (!isAvoidedElement(button)) button.click();
}

/** Set a slider by how far across it the pointer is, and a list by how far down. */
export function slide(element, x, y) {
  const { left, top, width, height } = element.getBoundingClientRect();
  if (element.type === "range") {
    const [low, high] = [Number(element.min || 0), Number(element.max || 100)];
    setValue(element, low + ((high - low) * (x - left)) / width);
  } else if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter((each) => !each.disabled);
    const option = options[Math.floor((options.length * (y - top)) / height)];
    if (option && !isAvoidedElement(option)) setValue(element, option.value);
  }
}
