"""Knowledge distillation of the hand network: the same layers, tuned to read crops of 128 pixels in place of 224.

`crops` collects the pictures, `augment` makes them harder, `network` runs the graph in Keras, and `fitting` trains it.
"""
