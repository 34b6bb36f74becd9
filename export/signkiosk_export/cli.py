"""`signkiosk export`"""

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from signkiosk.cli import output
from signkiosk.errors import DataError, ModelError

if TYPE_CHECKING:
    from signkiosk_export.exporting import Precision

_OTHER_FORMATS = (".ort", ".tflite", ".keras", ".h5", ".pb", ".pt", ".pth", ".engine", ".mlmodel")


@click.command()
@click.argument("source", metavar="RUN|FILE|letters|words|dictionary")
@click.option(
    "--out", required=True, type=click.Path(), help="NAME.signkiosk, NAME.onnx, or FOLDER/ for all the graphs."
)
@click.option(
    "--precision", type=click.Choice(["fp32", "int8"]), default="fp32", show_default=True, help="int8 needs a RUN."
)
def export(source: str, out: str, precision: Precision) -> None:
    """Write a model file or plain ONNX.

    The source is a run folder, a model file, or the name of a shipped model.
    """
    path = Path(out)
    is_folder = out.endswith(("/", os.sep)) or path.is_dir()
    if path.suffix.lower() in _OTHER_FORMATS and not is_folder:
        remedy = f"use {path.stem}.signkiosk or {path.stem}.onnx"
        raise click.BadParameter(f"export does not write {path.suffix} files; {remedy}", param_hint="--out")
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # what is traced on a GPU may have no ONNX form
    if is_folder or path.suffix.lower() == ".onnx":
        origin = _export_plain(source, path, precision, is_folder)
    else:
        origin = _export_model_file(source, path, precision)
    size = sum(file.stat().st_size for file in (path.iterdir() if is_folder else [path]))
    output.lines(f"{out}: {size / 1e6:.1f} MB, from {origin}")


def _export_model_file(source: str, out: Path, precision: Precision) -> str:
    """Returns what `source` was taken for."""
    from signkiosk.modelfile import read_model, write_model
    from signkiosk_export.shipped import HEADS, export_shipped
    from signkiosk_export.trained import SETTINGS

    is_shipped = source in HEADS and not Path(source, SETTINGS).exists()
    if not is_shipped and not Path(source).exists():
        raise DataError(source, f"no such run folder or model file; the shipped models are {', '.join(HEADS)}")
    if not is_shipped and not Path(source).is_file():
        from signkiosk_export.exporting import export_run

        export_run(Path(source), out, precision)
        return f"the run folder {source}"
    origin = f"the shipped {source}" if is_shipped else f"the model file {source}"
    if precision != "fp32":
        raise click.UsageError(f"int8 is calibrated on a run's own data, and {origin} has no run")
    if is_shipped:
        export_shipped(source, out)
    else:
        write_model(out, *read_model(Path(source)))
    return origin


def _export_plain(source: str, out: Path, precision: Precision, is_folder: bool) -> str:
    """By way of a model file, whose graphs have been checked against Keras."""
    from signkiosk.modelfile import read_model
    from signkiosk_export import plain_onnx
    from signkiosk_export.trained import FINAL, Trained

    if not is_folder and Path(source, FINAL).is_dir():  # refuse before the long conversion
        plain_onnx.check_fits_one_graph(Trained.open(Path(source)).manifest)
    with tempfile.TemporaryDirectory() as scratch:
        checked = Path(scratch, "checked.signkiosk")
        try:
            origin = _export_model_file(source, checked, precision)
        except ModelError as error:
            raise ModelError(out if error.source == str(checked) else error.source, error.cause) from error
        write = plain_onnx.write_folder if is_folder else plain_onnx.write_onnx
        write(out, *read_model(checked))
    return origin
