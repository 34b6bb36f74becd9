"""signkiosk as a contender, with its defaults."""

import signkiosk


def predict(threads, model, allow=None):
    loaded = signkiosk.load(model, allow=allow, threads=threads)
    return lambda source: loaded.predict(source).label


def last_frame(threads, model):
    """What a stream has left to do when a sign ends: its frames were seen as they came."""
    loaded = signkiosk.load(model, threads=threads)
    return lambda observation: loaded.classify(observation).label


def live(threads, model):
    stream = signkiosk.load(model, threads=threads).stream()
    return lambda frame: len(stream.push(*frame))


def training(threads):
    from signkiosk_train.acceleration import training_step
    from signkiosk_train.fitting import build
    from signkiosk_train.recipes import RECIPES

    step = training_step(build(RECIPES["static-paper"], 36))
    return lambda batch: float(step(*batch)[0])
