"""How often our tracker and MediaPipe Hands see a hand, in every fourth picture and every fourth test clip."""

import numpy as np

from benchmarks.common import data_set, save
from benchmarks.races import peer
from benchmarks.turns import started
from signkiosk.media.pictures import read_picture
from signkiosk_train.observations import Observations
from signkiosk_train.recipes import RECIPES
from signkiosk_train.survey import survey
from signkiosk_train.workers import Workers


def main() -> None:
    results = {}
    for name in ("massey", "digits", "isl", "webcam_letters", "wlasl100"):
        still = name != "wlasl100"
        items = survey(data_set(name), RECIPES["letters" if still else "words"], Workers()).items
        items = [item for item in items if item.sample.part in (None, "test")][1::4]
        ours, theirs = [], []
        with started(peer("hands:count", before=(still,)), 1) as ask:
            for item, (seen, *_) in zip(items, Observations([item.observations for item in items]), strict=True):
                ours += ((seen[None] if still else seen["hands"])["presence"] > 0).sum(1).tolist()
                theirs += ask(read_picture(item.sample.path) if still else str(item.sample.path))[0]
        shares = {
            who: round(float(np.mean(np.array(counts) > 0)), 4)
            for who, counts in (("ours", ours), ("MediaPipe", theirs))
        }
        results[name] = {"pictures or frames": len(ours), **shares}
        print(name, results[name], flush=True)
    save("hands-found", results)


if __name__ == "__main__":
    main()
