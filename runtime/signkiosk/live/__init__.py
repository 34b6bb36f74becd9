"""From frames to events. Read `stream`, then `session`."""
