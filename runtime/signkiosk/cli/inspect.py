"""`signkiosk inspect`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from signkiosk.cli import options, output
from signkiosk.labels import search_labels

if TYPE_CHECKING:
    from signkiosk.manifest import Manifest


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--search", metavar="TEXT", help="List only the labels that hold this text or are spelt like it.")
@click.option("--allow", metavar="A,B,C", help="Check a menu: show its threshold, and warn of signs that look alike.")
@click.option(
    "--vectors",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write an input and each stage's output there, to check a port against.",
)
@click.option(
    "--input",
    "source",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The picture or clip for --vectors.  [default: a drawn sample]",
)
@options.as_json
def inspect(
    file: Path | None, search: str | None, allow: str | None, vectors: Path | None, source: Path | None, as_json: bool
) -> None:
    """Show a model file's labels, accuracy, training data and terms.

    FILE defaults to $SIGNKIOSK_MODEL, else the embedded starter.
    """
    from signkiosk.directions import decider_for
    from signkiosk.modelfile import read_model, resolve
    from signkiosk.scoring import describe

    manifest, graphs = read_model(path := resolve(file))
    if sum(option is not None for option in (search, allow, vectors)) > 1:
        raise click.UsageError("give only one of --search, --allow and --vectors")
    if vectors is not None:
        return _write_vectors(path, vectors, source, as_json)
    if source is not None:
        raise click.UsageError("--input needs --vectors FOLDER")
    if search is not None:
        return _search(manifest, search, as_json)
    if allow is not None:
        return _check_menu(manifest, allow, as_json)
    if as_json:
        return output.json_line(msgspec.structs.replace(manifest, directions=None, taught=None))  # those are weights
    limits = decider_for(manifest).thresholds
    sections = {
        "recipe": [f"{manifest.recipe}, {manifest.parameters:,} trained parameters, {manifest.precision}"],
        "sign language": [manifest.sign_language],
        f"labels ({len(manifest.labels)})": [line.strip() for line in output.wrapped(manifest.labels)],
        "accuracy": [describe(score) for score in manifest.accuracy] or ["not measured"],
        "thresholds": [f"{limits.predict} for predict and {limits.stream} for live; {limits.method}"],
        "graphs": [f"{name}: {len(graph) / 1e6:.1f} MB" for name, graph in graphs.items()],
        "trained on": [f"{data.name}, {data.samples:,} samples; terms: {data.terms}" for data in manifest.data],
        "terms": [
            "The training data's terms bind these weights, apart from signkiosk's own licence.",
            "Where they are unstated or non-commercial, the model is for evaluation only.",
            *manifest.notices,
        ],
    }
    output.lines(f"{path} (format {manifest.format})")
    for heading, lines in sections.items():
        output.lines(heading, *(f"  {line}" for line in lines))
    return None


def _write_vectors(path: Path, folder: Path, source: Path | None, as_json: bool) -> None:
    from signkiosk import load
    from signkiosk.vectors import INDEX, write_vectors

    stages = write_vectors(load(path, device="cpu", threads=1), folder, source)
    if as_json:
        output.json_line({"index": str(folder / INDEX), "stages": stages})
    else:
        output.lines(f"{folder / INDEX}: {', '.join(stages)}")


def _search(manifest: Manifest, text: str, as_json: bool) -> None:
    found = search_labels(manifest.labels, text)
    if as_json:
        output.json_line({"labels": found})
    elif found:
        output.lines(*found)
    else:
        output.lines(f"no label is like {text!r}; `signkiosk teach` adds signs", err=True)
    raise SystemExit(0 if found else 1)


def _check_menu(manifest: Manifest, allow: str, as_json: bool) -> None:
    from signkiosk.directions import confusable_pairs, decider_for

    decider = decider_for(manifest, allow)
    pairs, limits = confusable_pairs(manifest, decider.labels), decider.thresholds
    if as_json:
        thresholds = {"predict": limits.predict, "stream": limits.stream}
        output.json_line(
            {"labels": decider.labels, "thresholds": thresholds, "confusable": [p._asdict() for p in pairs]}
        )
        return
    output.lines(f"menu ({len(decider.labels)})", *output.wrapped(decider.labels))
    output.lines("thresholds", f"  {limits.predict} for predict and {limits.stream} for live")
    for (one, other), _, twins in pairs:
        output.lines(f"warning: {one} and {other} {'are one sign' if twins else 'are easily confused'}")
    if not pairs and manifest.directions:
        output.lines("no two of these signs are easily confused")
