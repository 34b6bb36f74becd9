"""How often our tracker and MediaPipe Hands see a hand, in every fourth picture and every fourth test clip."""

import numpy as np

import signkiosk
from benchmarks.common import data_set, save
from benchmarks.races import LETTERS, WORDS, peer
from benchmarks.turns import started
from signkiosk.media.pictures import read_picture


def main() -> None:
    results = {}
    for name in ("massey", "digits", "isl", "webcam_letters", "wlasl100"):
        still = name != "wlasl100"
        extractor = signkiosk.load(LETTERS if still else WORDS, threads=1).extractor
        ours, theirs = [], []
        with started(peer("hands:count", before=(still,)), 1) as ask:
            for sample in [sample for sample in data_set(name).samples if sample.part in (None, "test")][1::4]:
                seen = extractor.observe_file(sample.path)
                ours += ((seen[None] if still else seen["hands"])["presence"] > 0).sum(1).tolist()
                theirs += ask(read_picture(sample.path) if still else str(sample.path))[0][0]
        found = {"ours": ours, "MediaPipe": theirs}
        rates = {who: round(float(np.mean(np.array(counts) > 0)), 4) for who, counts in found.items()}
        results[name] = {"pictures or frames": len(ours), **rates}
        print(name, results[name], flush=True)
    save("hands-found", results)


if __name__ == "__main__":
    main()
