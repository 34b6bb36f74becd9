"""Records in, candidates out. Read `base` first, then `held_pose` or `signs`."""
