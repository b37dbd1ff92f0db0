<robot name="r">
  <link name="base" />
  <link name="upper"><inertial><origin xyz="0.15 0 0" /><mass value="1.0" /><inertia ixx="0.00075" iyy="0.0075" izz="0.0075" ixy="0" ixz="0" iyz="0" /></inertial></link>
  <link name="fore"><inertial><origin xyz="0.15 0 0" /><mass value="1.0" /><inertia ixx="0.00075" iyy="0.0075" izz="0.0075" ixy="0" ixz="0" iyz="0" /></inertial></link>
  <link name="hand"><visual><geometry><mesh filename="mesh-0.obj" /></geometry></visual></link>
  <joint name="j1" type="revolute"><parent link="base" /><child link="upper" /><origin xyz="0 0 0" /><axis xyz="0 1 0" /><limit lower="-2.5" upper="2.5" effort="30" velocity="5" /></joint>
  <joint name="j2" type="revolute"><parent link="upper" /><child link="fore" /><origin xyz="0.3 0 0" /><axis xyz="0 1 0" /><limit lower="-2.5" upper="2.5" effort="30" velocity="5" /></joint>
  <joint name="tip" type="fixed"><parent link="fore" /><child link="hand" /><origin xyz="0.3 0 0" /></joint>
</robot>