// What the workshop's things do, with eight planted bugs. fixed.js has the same without them.

export function buggy({ lamp, furnace, dispenser, radio, needle, key, safe, firefly }) {
  const cups = [{ colour: 0xe8e8e8 }, { colour: 0xf4a6c0 }];
  const contents = {};
  const jar = undefined;
  let tank = { litres: 5 };
  let hasFired = false;
  const weights = [];

  // Sealed in: the key lies inside the cabinet, which does not open.
  key.position.y = 1;

  return {
    // Does nothing: it changes a copy of the colour.
    light_switch() {
      lamp.material.color.clone().set(0xffee88);
    },
    drain() {
      if (!hasFired) tank = null;
      furnace.material.color.set(0x2f4f6f);
    },
    // Needs an order: it fails only if the tank was drained before the first firing.
    igniter() {
      furnace.material.color.set(tank.litres > 0 ? 0xff5a1f : 0x333333);
      hasFired = true;
    },
    // Needs repeating: there is no third cup.
    dispenser() {
      dispenser.material.color.set(cups.shift().colour);
    },
    // A console error.
    radio() {
      radio.rotation.x += 0.3;
      console.error("The radio has no station list");
    },
    // A NaN position: the mean of no weights.
    scales() {
      needle.position.z += weights.reduce((sum, weight) => sum + weight, 0) / weights.length;
    },
    key() {
      key.scale.setScalar(key.scale.x === 1 ? 1.5 : 1);
    },
    // Hidden: the safe is behind the door, and behind a wall in the store room.
    safe() {
      safe.material.color.set(contents.ledger.cover);
    },
    // Short-lived: the firefly is out for three seconds in every ten.
    firefly() {
      jar.push(firefly);
      firefly.material.color.offsetHSL(0.2, 0, 0);
    },
  };
}
