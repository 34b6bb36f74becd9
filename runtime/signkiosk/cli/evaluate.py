"""`signkiosk evaluate`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.errors import DataError
from signkiosk.labels import label_key

if TYPE_CHECKING:
    from signkiosk.datasets import DataSet, Sample
    from signkiosk.reports import Report


@click.command()
@options.data
@click.option("--part", type=click.Choice(["train", "val", "test"]), help="Only this part of the official split.")
@click.option("--signer", multiple=True, metavar="NAME", help="Only this signer's samples.")
@click.option("--stream", is_flag=True, help="Play each video as a kiosk would see it, and score its events.")
@click.option("--against", type=click.Path(path_type=Path), metavar="FILE", help="Compare with this model, in pairs.")
@click.option("--per-sample", is_flag=True, help="Also give each sample's answer.")
@click.option(
    "--min-accuracy",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="SHARE",
    help="Exit with status 1 under this accuracy, from 0 to 1.",
)
@options.as_json
@options.model
def evaluate(
    data: tuple[Path, ...],
    no_sign: tuple[Path, ...],
    glosses: int | None,
    part: str | None,
    signer: tuple[str, ...],
    stream: bool,
    against: Path | None,
    per_sample: bool,
    min_accuracy: float,
    as_json: bool,
    model: signkiosk.Model,
) -> None:
    """Measure a model file's accuracy on labelled data."""
    from signkiosk.datasets import read_data
    from signkiosk.provenance import identity, provenance
    from signkiosk.scoring import paired_difference

    rival = _load_alike(against) if against else None
    found = read_data(data, no_sign, glosses)
    chosen = _choose(found.samples, part, signer, data[0])
    score, samples, others = _plan(chosen, model, rival, stream)
    if not samples:
        whose = "both models can give" if rival else "the model can give"
        raise DataError(data[0], f"has no label that {whose}; `signkiosk inspect` lists a model's")
    report = score(model, samples, others)
    faults = found.faults + report.faults
    record = provenance(model) | report.as_json() | {"failed": len(faults)}
    lines = _text(report, per_sample)
    if per_sample:
        record["answers"] = report.answers
    if rival:
        theirs = score(rival, samples, others)
        difference = paired_difference(report.is_right, theirs.is_right)
        record["against"] = identity(rival) | theirs.as_json() | {"paired": difference}
        lines += [f"against {against}:", *(f"  {line}" for line in theirs.lines), difference.describe()]
    left_out = len(chosen) - len(samples) - len(others)
    output.lines(*map(str, faults), *_notes(found, samples, left_out, model), err=True)
    if as_json:
        output.json_line(record)
    else:
        output.lines(*lines)
    right, total = sum(report.is_right), len(report.is_right)
    if not right / max(total, 1) >= min_accuracy:
        raise click.ClickException(f"{right:,} right of {total:,} is under --min-accuracy {min_accuracy}")
    raise SystemExit(1 if faults else 0)


def _load_alike(path: Path) -> signkiosk.Model:
    """With the allow list, lexicon, device and threads of `--model`."""
    given = click.get_current_context().params
    return signkiosk.load(path, **{name: given[name] for name in ("allow", "lexicon", "device", "threads")})


def _choose(samples: list[Sample], part: str | None, signers: tuple[str, ...], source: Path) -> list[Sample]:
    """Those of `--part` and `--signer`. A mistyped name is an error, as the others would be scored without it."""
    in_part = [sample for sample in samples if part in (None, sample.part)]
    if not in_part:
        raise DataError(source, f"has no {part} split")
    known = {label_key(sample.signer) for sample in in_part if sample.signer}
    wanted = set(map(label_key, signers))
    if unknown := wanted - known:
        listed = ", ".join(sorted(known)) or "none"
        raise DataError(source, f"has no sample by {min(unknown)!r}; the signers are: {listed}")
    return [sample for sample in in_part if not wanted or label_key(sample.signer or "") in wanted]


def _plan(
    chosen: list[Sample], model: signkiosk.Model, rival: signkiosk.Model | None, stream: bool
) -> tuple[Callable[..., Report], list[Sample], list[Sample]]:
    """How to score, the samples that should get their label from each model, and those that should get no answer."""
    from signkiosk.evaluation import answerable, off_list
    from signkiosk.reports import on_samples, on_streams
    from signkiosk.spelling_report import on_spelling, spelt_clips

    if not stream and (spelt := spelt_clips(model, chosen)):
        return on_spelling, spelt_clips(rival or model, spelt), []
    if model.lexicon:
        raise click.UsageError("--lexicon needs spelt clips, and does not go with --stream")
    samples = answerable(rival or model, answerable(model, chosen))
    if stream:
        return on_streams, samples, off_list(model, chosen)
    narrowed = len(model.labels) < len(model.manifest.labels)
    return on_samples, samples, off_list(model, chosen) if narrowed else []


def _notes(found: DataSet, samples: list[Sample], left_out: int, model: signkiosk.Model) -> list[str]:
    notes = list(found.notes)
    if left_out:
        notes.append(f"{left_out:,} samples are left out: a model lacks their labels, or allows only a twin")
    if found.missing:
        notes.append(f"{found.missing.total():,} videos are missing from the download")
    credited = {Path(credit.name).name for credit in model.manifest.data}
    if trained_on := {s.origin for s in samples if s.part != "test" and Path(s.origin).name in credited}:
        notes.append(f"the model was trained on {', '.join(sorted(trained_on))}: a score on those samples flatters")
    return notes


def _text(report: Report, per_sample: bool) -> list[str]:
    lines = [
        f"{answer['source']}\t{answer['expected'] or '-'}\t{answer.get('label') or '-'}"
        for answer in (report.answers if per_sample else ())
    ]
    lines += report.lines
    for heading, items in report.lists().items():
        lines += [f"{heading}:", *output.wrapped(items)]
    return lines
