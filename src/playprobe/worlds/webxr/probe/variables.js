// The page's global variables, and the numbers in the small objects that they hold.

const DEEPEST = 3;
const MOST_VARIABLES = 300;
/** An object with more is taken for an engine's. */
const MOST_FIELDS = 40;
const LONGEST_TEXT = 24;

const builtIn = new Set();
const told = new Map();
/** By name, functions that read what `let` and `const` declare. */
export const lexical = {};

export function noteBuiltIns() {
  for (const name of Object.keys(window)) builtIn.add(name);
}

/** No getter is called, so reading changes nothing. */
const fieldsOf = (object, names) =>
  names.map((name) => [name, Object.getOwnPropertyDescriptor(object, name).value]);

function globals() {
  const declared = Object.entries(lexical).flatMap(([name, read]) => {
    try {
      return [[name, read()]];
    } catch {
      // Its script threw before it was set.
      return [];
    }
  });
  const names = Object.keys(window).filter((name) => !builtIn.has(name) && /^[a-z]/i.test(name));
  return [...declared, ...fieldsOf(window, names)];
}

function readAll() {
  const values = new Map();
  const seen = new Set();
  let level = globals();
  for (let depth = 1; depth <= DEEPEST; depth++) {
    const next = [];
    for (const [name, value] of level.slice(0, MOST_VARIABLES - values.size)) {
      const isWord = typeof value === "string" && value.length <= LONGEST_TEXT;
      if (typeof value === "boolean" || Number.isFinite(value)) values.set(name, value);
      else if (isWord) values.set(name, value.toWellFormed());
      else if (Array.isArray(value)) values.set(`${name}.length`, value.length);
      else if (!seen.has(value) && Object.prototype.toString.call(value) === "[object Object]") {
        seen.add(value);
        const keys = Object.keys(value);
        const open = keys.length > MOST_FIELDS ? [] : keys.filter((key) => /^[a-z]\w*$/i.test(key));
        next.push(...fieldsOf(value, open).map(([key, field]) => [`${name}.${key}`, field]));
      }
    }
    level = next;
  }
  return values;
}

export function changedVariables() {
  const changed = [...readAll()].filter(([name, value]) => told.get(name) !== value);
  for (const [name, value] of changed) told.set(name, value);
  return Object.fromEntries(
    changed.map(([name, value]) => [name.includes(".") ? name : `window.${name}`, value]),
  );
}
