"""`signkiosk evaluate`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.errors import DataError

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
    model: "signkiosk.Model",
) -> None:
    """Measure a model file's accuracy on labelled data."""
    from signkiosk import reports
    from signkiosk.datasets import read_data
    from signkiosk.provenance import identity, provenance
    from signkiosk.scoring import paired_difference
    from signkiosk.spelling_report import on_spelling, spelt_clips

    rival = _load_alike(against) if against else None
    found = read_data(data, no_sign, glosses)
    chosen = [s for s in found.samples if part in (None, s.part) and (not signer or s.signer in signer)]
    if not chosen:
        raise DataError(data[0], "no sample is of that part or signer")
    spelt = [] if stream else spelt_clips(model, chosen)
    if model.lexicon and not spelt:
        raise click.UsageError("--lexicon scores spelt clips, and without --stream")
    samples, others = (spelt, []) if spelt else _divide(chosen, model, rival, stream)
    if not samples:
        raise DataError(data[0], "none of its labels is one of the model's" + ", and of the other's" * bool(rival))
    score = on_spelling if spelt else reports.on_streams if stream else reports.on_samples
    report = score(model, samples, others)
    faults = found.faults + report.faults
    notes = _notes(found, samples, len(chosen) - len(samples) - len(others), model)
    record, lines = provenance(model) | report.as_json() | {"failed": len(faults)}, _text(report, per_sample)
    if per_sample:
        record["answers"] = report.answers
    if rival:
        theirs = score(rival, samples, others)
        difference = paired_difference(report.is_right, theirs.is_right)
        record["against"] = identity(rival) | theirs.as_json() | {"paired": difference}
        lines += [f"against {against}:", *(f"  {line}" for line in theirs.lines), difference.describe()]
    output.lines(*map(str, faults), *notes, err=True)
    if as_json:
        output.json_line(record)
    else:
        output.lines(*lines)
    right, total = sum(report.is_right), len(report.is_right)
    if not right / max(total, 1) >= min_accuracy:
        raise click.ClickException(f"{right:,} right of {total:,} is under --min-accuracy {min_accuracy}")
    raise SystemExit(1 if faults else 0)


def _load_alike(path: Path) -> "signkiosk.Model":
    """With the allow list, lexicon, device and threads of `--model`."""
    given = click.get_current_context().params
    return signkiosk.load(path, **{name: given[name] for name in ("allow", "lexicon", "device", "threads")})


def _divide(
    chosen: "list[Sample]", model: "signkiosk.Model", rival: "signkiosk.Model | None", stream: bool
) -> "tuple[list[Sample], list[Sample]]":
    """The samples that should get their label from each model, and those that should get no answer."""
    from signkiosk.evaluation import answerable, off_list

    narrowed = len(model.labels) < len(model.manifest.labels)
    others = off_list(model, chosen) if narrowed or stream else []
    return answerable(rival or model, answerable(model, chosen)), others


def _notes(found: "DataSet", samples: "list[Sample]", left_out: int, model: "signkiosk.Model") -> list[str]:
    notes = list(found.notes)
    if left_out:
        notes.append(f"{left_out:,} samples are left out: a model lacks their labels, or allows only a twin")
    if found.missing:
        notes.append(f"{found.missing.total():,} videos are missing from the download")
    credited = {Path(credit.name).name for credit in model.manifest.data}
    if trained_on := {s.origin for s in samples if s.part != "test" and Path(s.origin).name in credited}:
        notes.append(f"the model was trained on {', '.join(sorted(trained_on))}: a score on those samples flatters")
    return notes


def _text(report: "Report", per_sample: bool) -> list[str]:
    lines = [
        f"{answer['source']}\t{answer['expected'] or '-'}\t{answer.get('label') or '-'}"
        for answer in (report.answers if per_sample else ())
    ]
    lines += report.lines
    for heading, items in report.lists.items():
        lines += [f"{heading}:", *output.wrapped(items)] if items else []
    return lines
