"""Hidden causes of the torque that a motion takes. Each is a belief that perception updates."""
