"""What HOG, CBAM and attention each add, on one fold: `python -m benchmarks.ablation [SWITCH...]`."""

import sys

from benchmarks.common import save, tally
from benchmarks.papers import experiment
from signkiosk.scoring import paired_difference

# A random fold of Massey is too easy to show a difference.
EXPERIMENTS = {
    "hog": "static-compact-massey-signer",
    "cbam": "static-compact-massey-signer",
    "attention": "words-hands-random",
}


def ablate(switch: str) -> dict:
    """The first fold, trained from the same seed with the part and without it."""
    name = EXPERIMENTS[switch]
    results, right = {"experiment": name}, []
    for title, switch_off in (("with", None), ("without", switch)):
        outcome = experiment(name, 1, switch_off).outcome
        fold = outcome.folds[0]
        right.append(outcome.is_top1([fold]).tolist())
        results[title] = {
            "parameters": outcome.results[fold.name].parameters,
            "top1": tally(right[-1], f"top-1 of the first fold, {title} {switch}"),
        }
    return results | {"gain": paired_difference(*right)}


if __name__ == "__main__":
    for switch in sys.argv[1:] or EXPERIMENTS:
        save(f"ablation-{switch}", ablate(switch))
