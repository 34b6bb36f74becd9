"""Train the sequence reader of `letters`: on spelling synthesised from still handshapes, and on spelt clips."""
