// A switch brings out a prize, and taking the prize throws.

import { Canvas } from "@react-three/fiber";
import { XR, createXRStore } from "@react-three/xr";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const store = createXRStore({ emulate: false, offerSession: false });

function Cube({ colour, ...props }) {
  return (
    <mesh {...props}>
      <boxGeometry args={[0.4, 0.4, 0.4]} />
      <meshStandardMaterial color={colour} />
    </mesh>
  );
}

function Counter() {
  const [count, setCount] = useState(0);
  const colour = ["teal", "navy"][count % 2];
  return <Cube name="counter" position={[1, 1.4, -2]} colour={colour} onClick={() => setCount(count + 1)} />;
}

function Game() {
  const [isOn, setOn] = useState(false);
  function takePrize() {
    throw new Error("The prize has no shelf");
  }
  return (
    <>
      <ambientLight intensity={2} />
      <Cube name="switch" position={[-1, 1.4, -2]} colour={isOn ? "lime" : "red"} onClick={() => setOn(!isOn)} />
      <Counter />
      <Cube name="ornament" position={[0, 0.6, -3]} colour="grey" />
      {isOn && <Cube name="prize" position={[0, 1.4, 2]} colour="gold" onClick={takePrize} />}
    </>
  );
}

createRoot(document.getElementById("root")).render(
  <>
    <button onClick={() => store.enterVR()}>Enter VR</button>
    <Canvas>
      <XR store={store}>
        <Game />
      </XR>
    </Canvas>
  </>,
);
