"""From frames to events. Read `stream`, then `eyes`, then `held` or `moving`."""
