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
    from signkiosk_train.fitting import compiled
    from signkiosk_train.networks import static

    model = compiled(static.paper(36, 1))
    return lambda batch: float(model.train_on_batch(*batch)[0])
