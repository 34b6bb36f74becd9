"""`words` and `letters` in hard scenes: right, wrong and no answer. `python -m benchmarks.scenes WORDS LETTERS`

WORDS is a model file that has not seen WLASL-100's val split. LETTERS is a folder of folds' files, by `letters`.
"""
