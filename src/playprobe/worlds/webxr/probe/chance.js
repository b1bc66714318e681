// Seeded randomness.

const STRIDE = 0x9e3779b9;
const DRAWS_FOR_A_UUID = 4;
const UUID_LENGTH = 36;

/** A small counter-based generator: a Weyl sequence through an integer hash. */
export function generator(seed) {
  let state = Math.imul(seed ^ 0x5bd1e995, 0x2c1b3c6d);
  const draw = () => {
    state = (state + STRIDE) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
  return Object.assign(draw, { skip: (draws) => (state = (state + draws * STRIDE) | 0) });
}

const hex = (number, digits) => number.toString(16).padStart(digits, "0");

/** Whether it is spelt from the last draws, as three.js does it. They are then taken back. */
function takeBack(random, uuid) {
  random.skip(-DRAWS_FOR_A_UUID);
  const first = (random() * 0xffffffff) | 0;
  const isSpelt = uuid.startsWith([0, 8, 16].map((bit) => hex((first >> bit) & 255, 2)).join(""));
  random.skip(isSpelt ? -1 : DRAWS_FOR_A_UUID - 1);
  return isSpelt;
}

/**
 * three.js draws a UUID for each object, so new scenery would shift all later numbers. The function
 * is out of reach in its module, but its last step is a change of case.
 */
export function keepUuidsApart(currentRandom) {
  let count = 0;
  const { toLowerCase } = String.prototype;
  for (const name of ["toLowerCase", "toUpperCase"]) {
    const original = String.prototype[name];
    String.prototype[name] = function () {
      const text = original.call(this);
      if (text.length !== UUID_LENGTH || text[8] !== "-") return text;
      if (!takeBack(currentRandom(), toLowerCase.call(text))) return text;
      return original.call(hex(Math.imul(++count, STRIDE) >>> 0, 8) + text.slice(8));
    };
  }
}
