<!-- The belt runs along x and the worker stands at negative y. Metres, radians, z up. -->
<mujoco model="refrigerator cell">
  <compiler angle="radian"/>
  <option timestep="0.005" integrator="implicitfast" cone="elliptic" impratio="10"/>

  <default>
    <geom type="box" friction="0.4" rgba="0.5 0.52 0.55 1"/>
    <default class="fridge">
      <geom density="400" rgba="0.93 0.93 0.9 1"/>
    </default>
    <default class="piston">
      <joint type="slide" axis="0 1 0" range="0 0.2"/>
      <geom size="0.05 0.1 0.04" mass="4" rgba="0.9 0.75 0.1 1"/>
      <position kp="8000" kv="1200" timeconst="0.2" forcerange="-400 400"/>
    </default>
    <default class="arm">
      <!-- Its links touch everything but each other. -->
      <geom type="capsule" size="0.05" contype="2" density="600" rgba="0.95 0.45 0.1 1"/>
      <joint armature="0.2" range="-2.9 2.9"/>
      <velocity kv="400" ctrlrange="-2.5 2.5" forcerange="-300 300"/>
      <default class="finger">
        <geom type="box" size="0.005 0.015 0.045" friction="1.5" rgba="0.2 0.2 0.2 1"/>
        <joint type="slide" range="0 0.04"/>
        <position kp="2000" kv="200" forcerange="-40 40"/>
      </default>
    </default>
    <default class="worker">
      <!-- A tracked skeleton, as in the paper: it is seen, and touches nothing. -->
      <geom type="sphere" size="0.05" contype="0" conaffinity="0" rgba="0.2 0.4 0.8 1"/>
    </default>
  </default>

  <worldbody>
    <light pos="0 -3 4" dir="0 0.6 -1"/>
    <geom name="floor" type="plane" size="4 3 0.1" rgba="0.75 0.75 0.72 1"/>
    <geom name="wall" pos="0.2 0.35 0.25" size="2 0.05 0.25"/>
    <geom name="gantry" pos="0.8 0.2 2.4" size="0.12 0.5 0.05"/>
    <geom name="column" pos="0.8 0.6 1.175" size="0.1 0.1 1.175"/>
    <site name="laser" pos="0.28 0.32 0.3" zaxis="0 -1 0"/>
    <body name="reflector" pos="0.28 -0.46 0.17">
      <geom size="0.02 0.01 0.17"/>
    </body>

    <body name="belt" pos="0.2 -0.07 0.15">
      <joint name="belt" type="slide" axis="1 0 0"/>
      <geom name="belt" size="2 0.36 0.05" mass="30" rgba="0.15 0.15 0.15 1"/>
    </body>
    <body pos="-0.18 -0.55 0.27" childclass="piston">
      <joint name="piston_1"/>
      <geom/>
    </body>
    <body pos="0.14 -0.55 0.27" childclass="piston">
      <joint name="piston_2"/>
      <geom/>
    </body>

    <body name="fridge" pos="0 0 0.2" childclass="fridge">
      <freejoint name="fridge"/>
      <geom pos="0 0 0.12" size="0.3 0.3 0.12"/>
      <geom pos="0 0.28 0.64" size="0.3 0.02 0.4"/>
      <geom pos="-0.28 0 0.64" size="0.02 0.3 0.4"/>
      <geom pos="0.28 0 0.64" size="0.02 0.3 0.4"/>
      <geom pos="0 0 1.06" size="0.3 0.3 0.02"/>
      <body name="door" pos="0.3 -0.32 0.66">
        <joint name="door" range="0 3.49" damping="0.5"/>
        <geom name="door" pos="-0.3 0 0" size="0.3 0.015 0.42" density="250"/>
        <site name="slot" pos="-0.5 0.08 0.32"/>
        <site name="door" pos="-0.3 0 0"/>
      </body>
    </body>
    <body name="gasket" pos="-0.2 -0.25 1.12">
      <freejoint name="gasket"/>
      <geom name="gasket" size="0.015 0.05 0.08" mass="0.2" rgba="0.1 0.6 0.3 1"/>
      <site name="gasket" pos="0 0.01 0.06"/>
    </body>

    <!-- It hangs from the gantry, so its way out of the worker's reach is up. -->
    <body pos="0.8 -0.2 2.34" euler="3.14159265 0 1.57079633" childclass="arm" gravcomp="1">
      <joint name="arm_1"/>
      <geom fromto="0 0 0.06 0 0 0.18" size="0.06"/>
      <body pos="0 0 0.18" gravcomp="1">
        <joint name="arm_2" axis="0 1 0" range="-2.1 2.1"/>
        <geom fromto="0 0 0 0 0 0.3"/>
        <body pos="0 0 0.3" gravcomp="1">
          <joint name="arm_3"/>
          <geom fromto="0 0 0 0 0 0.3"/>
          <body pos="0 0 0.3" gravcomp="1">
            <joint name="arm_4" axis="0 1 0"/>
            <geom fromto="0 0 0 0 0 0.3" size="0.04"/>
            <body pos="0 0 0.3" gravcomp="1">
              <joint name="arm_5"/>
              <geom fromto="0 0 0 0 0 0.3" size="0.04"/>
              <body pos="0 0 0.3" gravcomp="1">
                <joint name="arm_6" axis="0 1 0" range="-2.4 2.4"/>
                <geom fromto="0 0 0 0 0 0.08" size="0.035"/>
                <body pos="0 0 0.08" gravcomp="1">
                  <joint name="arm_7"/>
                  <geom type="box" pos="0 0 0.06" size="0.025 0.055 0.03"/>
                  <site name="gripper" pos="0 0 0.16"/>
                  <body pos="0 0.05 0.135" euler="0 0 -1.57079633" childclass="finger" gravcomp="1">
                    <joint name="finger_1" axis="1 0 0"/>
                    <geom/>
                  </body>
                  <body pos="0 -0.05 0.135" euler="0 0 1.57079633" childclass="finger" gravcomp="1">
                    <joint name="finger_2" axis="1 0 0"/>
                    <geom/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>

    <body name="hip" mocap="true" pos="-0.5 -1.2 0.95" childclass="worker">
      <geom type="capsule" fromto="0 0 -0.8 0 0 0.4" size="0.14"/>
      <geom pos="0 0 0.68" size="0.11"/>
      <site name="hip"/>
    </body>
    <body name="left_hand" mocap="true" pos="-0.7 -0.9 1.1" childclass="worker">
      <geom/>
      <site name="left_hand"/>
    </body>
    <body name="right_hand" mocap="true" pos="-0.3 -0.9 1.1" childclass="worker">
      <geom/>
      <site name="right_hand"/>
    </body>
  </worldbody>

  <equality>
    <weld name="slot" body1="door" body2="gasket" solref="0.01 1"/>
  </equality>

  <actuator>
    <velocity name="belt" joint="belt" kv="3000" forcerange="-300 300"/>
    <position name="piston_1" joint="piston_1" class="piston"/>
    <position name="piston_2" joint="piston_2" class="piston"/>
    <!-- The worker's pull on the handle. -->
    <position name="door" joint="door" kp="40" kv="15" timeconst="0.3" forcerange="-8 8"/>
    <velocity name="arm_1" joint="arm_1" class="arm"/>
    <velocity name="arm_2" joint="arm_2" class="arm"/>
    <velocity name="arm_3" joint="arm_3" class="arm"/>
    <velocity name="arm_4" joint="arm_4" class="arm"/>
    <velocity name="arm_5" joint="arm_5" class="arm"/>
    <velocity name="arm_6" joint="arm_6" class="arm"/>
    <velocity name="arm_7" joint="arm_7" class="arm"/>
    <position name="finger_1" joint="finger_1" class="finger"/>
    <position name="finger_2" joint="finger_2" class="finger"/>
  </actuator>

  <sensor>
    <rangefinder name="laser" site="laser"/>
  </sensor>
</mujoco>
