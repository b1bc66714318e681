/** Put `around(call, self, args)` in place of a method, where the browser has that method. */
export function wrap(owner, name, around) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = function (...args) {
    return around(() => original.apply(this, args), this, args);
  };
}

/** Have `listener(self, args)` told before each call of a method. */
export function spy(owner, name, listener) {
  wrap(owner, name, (call, self, args) => {
    listener(self, args);
    return call();
  });
}

/** Have `listener(object, value)` told whenever an object first gives itself a property. */
export function watchBirths(name, listener) {
  Object.defineProperty(Object.prototype, name, {
    configurable: true,
    set(value) {
      const plain = { value, writable: true, enumerable: true, configurable: true };
      Object.defineProperty(this, name, plain);
      listener(this, value);
    },
  });
}

/** Run something while an object has other values for some of its properties. */
export function withValues(object, values, run) {
  const saved = Object.keys(values).map((name) => [name, object[name]]);
  Object.assign(object, values);
  try {
    return run();
  } finally {
    Object.assign(object, Object.fromEntries(saved));
  }
}

export function cached(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

/** A scene node and all that it hangs from. */
export function lineage(object) {
  const nodes = [];
  for (let node = object; node; node = node.parent) nodes.push(node);
  return nodes;
}
