"""The heads that ship with signkiosk, converted and checked. They lack only the tracker, which is not ours."""

from pathlib import Path

from signkiosk.modelfile import read_model, write_model
from signkiosk_export.pretrained import with_pretrained

HEADS = {name: Path(__file__).with_name(f"{name}.head") for name in ("letters", "words")}


def export_shipped(name: str, out: Path) -> None:
    """Write a whole model file for one of `HEADS`."""
    write_model(out, *with_pretrained(*read_model(HEADS[name])))
