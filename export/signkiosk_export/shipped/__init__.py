"""The heads that ship with signkiosk, converted and checked. They lack only the tracker, which is not ours."""

from pathlib import Path

import msgspec

from signkiosk.modelfile import SHIPPED, read_model, write_model
from signkiosk_export.pretrained import with_pretrained

HEADS = {name: Path(__file__).with_name(f"{name}.head") for name in SHIPPED}


def export_shipped(name: str, out: Path) -> None:
    """Write a whole model file. `dictionary` is a manifest alone: it shares the graphs and directions of `words`."""
    manifest, graphs = read_model(HEADS[name])
    if not graphs:
        words, graphs = read_model(HEADS["words"])
        manifest = msgspec.structs.replace(manifest, directions=words.directions)
    write_model(out, *with_pretrained(manifest, graphs))
