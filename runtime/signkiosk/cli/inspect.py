"""`signkiosk inspect`"""

from pathlib import Path

import click

from signkiosk.cli import options, output


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@options.as_json
def inspect(file: Path | None, as_json: bool) -> None:
    """Show a model file's labels, accuracy, training data and terms.

    FILE defaults to $SIGNKIOSK_MODEL, else the embedded starter.
    """
    from signkiosk.modelfile import read_model, resolve
    from signkiosk.scoring import describe

    manifest, graphs = read_model(path := resolve(file))
    if as_json:
        output.json_line(manifest)
        return
    limits = manifest.thresholds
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
