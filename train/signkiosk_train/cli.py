"""`signkiosk check` and `signkiosk train`. They import the workstation's libraries only when they run."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from signkiosk.cli import options, output

_RECIPE = click.option(
    "--recipe",
    metavar="NAME",
    help="letters (default for pictures), words (default for clips), static-paper, static-compact, words-paper "
    "or words-hands.",
)
_FOLDS = click.option(
    "--folds", type=click.IntRange(0), default=5, show_default=True, metavar="N", help="0 trains the final model alone."
)
_TRACKER = click.option(
    "--tracker",
    type=click.Choice(["tuned", "original"]),
    default="tuned",
    show_default=True,
    help="The tuned one is faster and sturdier. The original is Google's networks alone, free of non-commercial data.",
)
_JOBS = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use.  [default: all]")
_SCHEDULER = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, not on local cores.")


@click.command()
@options.data
@_RECIPE
@_TRACKER
@_FOLDS
@_JOBS
@_SCHEDULER
@options.as_json
def check(
    data: tuple[Path, ...],
    no_sign: tuple[Path, ...],
    glosses: int | None,
    recipe: str | None,
    tracker: Literal["tuned", "original"],
    folds: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Show what training would read, and what is wrong with it."""
    from signkiosk.datasets import read_data
    from signkiosk_train.recipes import choose_recipe
    from signkiosk_train.survey import survey
    from signkiosk_train.workers import Workers

    found = read_data(data, no_sign, glosses)
    chosen = replace(choose_recipe(recipe, found), tracker=tracker)
    surveyed = survey(found, chosen, Workers(jobs, scheduler))
    findings = surveyed.findings(folds)
    if as_json:
        output.json_line({"recipe": chosen.name, "samples": len(surveyed.items), "notes": surveyed.notes, **findings})
    else:
        output.lines(f"{len(surveyed.items):,} samples for {chosen.name}", *surveyed.notes)
        for heading, lines in findings.items():
            are_counts = heading.startswith(("classes", "signers", "glosses"))
            output.lines(f"{heading} ({len(lines):,})")
            output.lines(*(output.wrapped(lines) if are_counts else (f"  {line}" for line in lines)))
    raise SystemExit(1 if surveyed.faults else 0)


@click.command()
@options.data
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="RUN", help="The run folder.")
@_RECIPE
@click.option(
    "--from",
    "start",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Fine-tune the sign encoder of this words or dictionary file.  [default: start from nothing]",
)
@_TRACKER
@_FOLDS
@click.option(
    "--split",
    type=click.Choice(["signer", "random", "official"]),
    help="[default: signer where signers are known, else random]",
)
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="[default: the recipe's]")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="[default: 0]")
@click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change one of the recipe's settings, such as learning_rate=0.0005 or hog=false.",
)
@click.option("--stop-after", type=click.IntRange(1), metavar="N", help="Train N folds; leave the rest for later.")
@click.option("--language", metavar="NAME", help="The sign language, such as ASL, for the model file.")
@click.option("--terms", multiple=True, metavar="FOLDER=TEXT", help="A data set's makers and terms of use.")
@_JOBS
@_SCHEDULER
def train(
    data: tuple[Path, ...],
    no_sign: tuple[Path, ...],
    glosses: int | None,
    out: Path,
    recipe: str | None,
    start: Path | None,
    tracker: Literal["tuned", "original"],
    folds: int,
    split: Literal["signer", "random", "official"] | None,
    epochs: int | None,
    seed: int,
    overrides: tuple[str, ...],
    stop_after: int | None,
    language: str | None,
    terms: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Cross-validate a recipe, then train its final model.

    After a kill, the same command goes on from where it was.
    """
    from signkiosk.datasets import read_data
    from signkiosk.scoring import describe
    from signkiosk_train import training
    from signkiosk_train.recipes import choose_recipe
    from signkiosk_train.recipes.overrides import with_overrides
    from signkiosk_train.recipes.tuned import tuned_recipe
    from signkiosk_train.workers import Workers

    found = read_data(data, no_sign, glosses)
    found.sign_language = language or found.sign_language
    for name, _, text in (entry.partition("=") for entry in terms):
        if name not in found.terms or not text:
            raise click.BadParameter(f"write FOLDER=TEXT, with one of {', '.join(found.terms)}", param_hint="--terms")
        found.terms[name] = text
    if start and recipe:
        raise click.UsageError("give --recipe or --from, not both")
    chosen = with_overrides(tuned_recipe(start) if start else choose_recipe(recipe, found), overrides)
    chosen = replace(chosen, tracker=tracker)
    outcome = training.train(
        found, chosen, out, folds=folds, split=split, epochs=epochs, seed=seed,
        stop_after=stop_after, workers=Workers(jobs, scheduler),
    )  # fmt: skip
    summary = outcome.summary()
    output.lines(f"{summary.recipe}: {summary.parameters:,} parameters, trained on {summary.device}")
    output.lines(*(f"{fold.name}: {fold.accuracy:.2%} of {fold.samples:,}" for fold in summary.folds))
    if summary.not_tested:
        output.lines("not tested, as no finished fold both trained on them and held them out:")
        output.lines(*output.wrapped(summary.not_tested))
    output.lines(*map(describe, summary.accuracy), f"report: {out / 'report.html'}")
    raise SystemExit(1 if outcome.survey.faults else 0)
