"""A model as plain ONNX, for programs that do not use signkiosk's runtime: one file, or a folder of graphs."""

import json
from pathlib import Path

import msgspec
import numpy as np
import onnx

from signkiosk import atomic
from signkiosk.errors import DataError, UsageError
from signkiosk.extractors import backbone
from signkiosk.manifest import Manifest
from signkiosk.media.files import is_litter
from signkiosk.modelfile import HEAD, MANIFEST

_OUTPUT = (
    "output: (batch, outputs) logits, in the order of labels, with one more for 'no sign' if no_sign_output is true. "
    "Divide them by thresholds.temperature and take the softmax. Under thresholds.predict the answer is 'no sign'."
)
_RESIZING = "Halve each side that is over twice too long, again and again, then resize; all bilinearly."
_INPUTS = {
    "pixels": (
        f"pixels: (batch, 128, 128, 3) uint8 BGR, the whole picture stretched to that size. {_RESIZING}\n"
        "hog: (batch, 8100) float32. Make pixels grey, filter with [0 -1 0; -1 5 -1; 0 -1 0] (saturating, borders "
        "reflected), stretch to span 0 to 255, and divide by 255. Take scikit-image's HOG of that, with 9 "
        "orientations, 8x8 pixels to a cell, 2x2 cells to a block, and L2-Hys."
    ),
    "backbone": (
        "pixels: (batch, 20, 224, 224, 3) uint8 BGR, the frames nearest to 20 evenly spaced moments from the clip's "
        f"first frame to its last, each stretched to that size. {_RESIZING}"
    ),
}


def check_fits_one_graph(manifest: Manifest) -> None:
    """Raises `UsageError` for a model that tracks hands."""
    if manifest.extractor not in _INPUTS:
        raise UsageError(
            f"{manifest.recipe} cannot be one ONNX file. It tracks hands: detectors find faces and palms, a second "
            "network reads a crop of each hand, and the head reads the result, with code between them that chooses "
            "the crops. --out FOLDER/ writes those graphs, and `signkiosk inspect --vectors` helps to check a port"
        )


def write_onnx(out: Path, manifest: Manifest, graphs: dict[str, bytes]) -> None:
    """One graph from pixels to logits. Each key of the manifest is an entry of its metadata, as JSON."""
    check_fits_one_graph(manifest)
    model = onnx.load_from_string(graphs[HEAD])
    if manifest.extractor == "backbone":
        model = _after_backbone(onnx.load_from_string(graphs["mobilenet"]), model)
    model.doc_string = f"{_INPUTS[manifest.extractor]}\n{_OUTPUT}"
    described = {key: value for key, value in msgspec.to_builtins(manifest).items() if value and key != "graphs"}
    described["no_sign_output"] = manifest.no_sign_output
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in described.items()})
    onnx.checker.check_model(model)
    atomic.write(out, model.SerializeToString())


def write_folder(out: Path, manifest: Manifest, graphs: dict[str, bytes]) -> None:
    """What a model file holds, unpacked. The manifest is written last, and its hashes tell a whole folder."""
    earlier = _exported_graphs(out)
    if out.exists() and not earlier and not all(is_litter(entry.name) for entry in out.iterdir()):
        raise DataError(out, "holds other files, which the export might replace; choose a new folder")
    for name, graph in graphs.items():
        atomic.write(out / f"{name}.onnx", graph)
    for path in list(out.glob("*.onnx")):
        if path.stem in earlier - graphs.keys():  # another model's weights, which may be under other terms
            path.unlink()
    atomic.write(out / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))


def _exported_graphs(folder: Path) -> set[str]:
    """The names of those that an earlier export wrote. A run's `final` folder has a manifest too, which lists none."""
    try:
        return set(msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).graphs)
    except OSError, msgspec.DecodeError:
        return set()


def _after_backbone(mobilenet: onnx.ModelProto, head: onnx.ModelProto) -> onnx.ModelProto:
    """The backbone takes the frames of all clips as one batch, and the head takes them clip by clip."""
    first, second = onnx.compose.add_prefix(mobilenet, "mobilenet/").graph, head.graph
    frame = backbone.SIZE, backbone.SIZE, 3
    shapes = {"as_frames": (-1, *frame), "as_clips": (-1, backbone.STEPS, backbone.WIDTH)}
    nodes = [
        onnx.helper.make_node("Reshape", ["pixels", "as_frames"], [first.input[0].name]),
        *first.node,
        onnx.helper.make_node("Reshape", [first.output[0].name, "as_clips"], [second.input[0].name]),
        *second.node,
    ]
    constants = [onnx.numpy_helper.from_array(np.array(shape, np.int64), name) for name, shape in shapes.items()]
    pixels = onnx.helper.make_tensor_value_info("pixels", onnx.TensorProto.UINT8, ["batch", backbone.STEPS, *frame])
    weights = [*constants, *first.initializer, *second.initializer]
    joined = onnx.ModelProto()
    joined.CopyFrom(head)
    joined.graph.CopyFrom(onnx.helper.make_graph(nodes, second.name, [pixels], second.output, weights))
    return joined
