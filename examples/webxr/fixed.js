// What the workshop's things do, without the bugs of buggy.js.

export function fixed({ lamp, furnace, dispenser, radio, needle, key, safe, firefly }) {
  const cups = [{ colour: 0xe8e8e8 }, { colour: 0xf4a6c0 }];
  const contents = { ledger: { cover: 0xb03060 } };
  const jar = [];
  const tank = { litres: 5 };
  let isLit = false;

  return {
    light_switch() {
      isLit = !isLit;
      lamp.material.color.set(isLit ? 0xffee88 : 0x444444);
    },
    drain() {
      tank.litres = 0;
      furnace.material.color.set(0x2f4f6f);
    },
    igniter() {
      furnace.material.color.set(tank.litres > 0 ? 0xff5a1f : 0x333333);
    },
    dispenser() {
      cups.push(cups.shift());
      dispenser.material.color.set(cups[0].colour);
    },
    radio() {
      radio.rotation.x += 0.3;
    },
    scales() {
      needle.position.z = needle.position.z === -0.5 ? -0.35 : -0.5;
    },
    key() {
      key.scale.setScalar(key.scale.x === 1 ? 1.5 : 1);
    },
    safe() {
      safe.material.color.set(contents.ledger.cover);
    },
    firefly() {
      jar.push(firefly);
      firefly.material.color.offsetHSL(0.2, 0, 0);
    },
  };
}
