"""From pixels to hand landmarks. Read `tracker`, then `person`; `stills` searches a picture that has no history."""
