"""`signkiosk export`"""

import os
from pathlib import Path
from typing import Literal

import click

from signkiosk.cli import output

_OTHER_FORMATS = (".onnx", ".ort", ".tflite", ".keras", ".h5", ".pb", ".pt", ".pth", ".engine", ".mlmodel")


@click.command()
@click.argument("run", metavar="RUN|letters|words")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="NAME.signkiosk")
@click.option("--precision", type=click.Choice(["fp32", "int8"]), default="fp32", show_default=True)
def export(run: str, out: Path, precision: Literal["fp32", "int8"]) -> None:
    """Make a model file from a run folder, or from the shipped `letters` or `words`."""
    if out.suffix.lower() in _OTHER_FORMATS:
        raise click.BadParameter(
            f"export does not write {out.suffix} files; use {out.stem}.signkiosk", param_hint="--out"
        )
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # what is traced on a GPU may have no ONNX form
    from signkiosk_export.shipped import HEADS, export_shipped

    if run in HEADS and not Path(run, "settings.json").exists():
        if precision != "fp32":
            raise click.UsageError(f"int8 is calibrated on a run's own data, and the shipped {run} has no run")
        export_shipped(run, out)
        origin = f"the shipped {run}"
    else:
        from signkiosk_export.exporting import export_run

        export_run(Path(run), out, precision)
        origin = f"the run folder {run}"
    output.lines(f"{out}: {out.stat().st_size / 1e6:.1f} MB, from {origin}")
