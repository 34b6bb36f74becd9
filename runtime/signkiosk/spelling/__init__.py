"""From the sequence reader's logits to letters, and from letters to the entry of a list."""
