"""`signkiosk evaluate`"""

from pathlib import Path

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.errors import DataError, InputError


@click.command()
@options.data
@click.option("--part", type=click.Choice(["train", "val", "test"]), help="Only this part of the official split.")
@click.option("--signer", multiple=True, metavar="NAME", help="Only this signer's samples.")
@options.as_json
@options.model
def evaluate(
    data: tuple[Path, ...],
    no_sign: tuple[Path, ...],
    glosses: int | None,
    part: str | None,
    signer: tuple[str, ...],
    as_json: bool,
    model: "signkiosk.Model",
) -> None:
    """Measure a model file's accuracy on labelled data."""
    from tqdm import tqdm

    from signkiosk import evaluation
    from signkiosk.datasets import read_data
    from signkiosk.scoring import describe

    found = read_data(data, no_sign, glosses)
    chosen = [s for s in found.samples if part in (None, s.part) and (not signer or s.signer in signer)]
    samples = evaluation.answerable(model, chosen)
    if not samples:
        cause = "none of its labels is one of the model's" if chosen else "no sample is of that part or signer"
        raise DataError(data[0], cause)
    notes = list(found.notes)
    others = evaluation.off_list(model, chosen) if len(model.labels) < len(model.manifest.labels) else []
    if skipped := len(chosen) - len(samples) - len(others):
        notes.append(f"{skipped:,} samples are left out: the model lacks their labels, or allows only a twin")
    if found.missing:
        notes.append(f"{found.missing.total():,} videos are missing from the download")
    if trained_on := {s.origin for s in samples if s.part != "test"} & {c.name for c in model.manifest.data}:
        notes.append(f"the model was trained on {', '.join(sorted(trained_on))}: a score on those samples flatters")

    both = samples + others
    results = list(tqdm(evaluation.evaluate(model, both), total=len(both), disable=None, leave=False))
    faults = found.faults + [r.prediction for r in results if isinstance(r.prediction, InputError)]
    output.lines(*map(str, faults), *notes, err=True)
    results, other_results = results[: len(samples)], results[len(samples) :]
    scores, confused = evaluation.summarise(results), evaluation.confusions(results).most_common(10)
    if others:
        scores.append(evaluation.answered(other_results))
    if as_json:
        pairs = [{"label": label, "answer": answer, "count": count} for (label, answer), count in confused]
        headline = {"accuracy": scores[0].top1, "samples": scores[0].samples, "interval": scores[0].interval}
        output.json_line({**headline, "scores": scores, "most_confused": pairs, "failed": len(faults)})
    else:
        output.lines(*map(describe, scores))
        if confused:
            output.lines("most confused:", *output.wrapped(f"{a} as {b} ({n})" for (a, b), n in confused))
    raise SystemExit(1 if faults else 0)
