"""Google's palm, hand-landmark and face networks, from the makers' own wheel."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import onnx

from signkiosk import atomic
from signkiosk.errors import SetupError
from signkiosk.tracking.landmarks import EMBEDDING_WIDTH
from signkiosk_export.cache import cache_folder
from signkiosk_export.tuning import layout, pruning
from signkiosk_export.tuning.editor import Editor

NOTICE = (
    "The graphs palm, hand and face are converted from networks in mediapipe 0.10.21, copyright Google LLC, "
    "under the Apache License 2.0 (https://www.apache.org/licenses/LICENSE-2.0). Their inputs and some "
    "operators were changed."
)
FILES = {
    "palm": (
        "palm_detection_lite.tflite",
        "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    ),
    "hand": ("hand_landmark_full.tflite", "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3"),
    "face": (
        "face_detection_short_range.tflite",
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    ),
}
# Always this wheel, as that release has none for Arm Linux or Python 3.14. It is never installed.
_WHEEL = "--no-deps --only-binary=:all: --python-version 3.12 --platform manylinux_2_28_x86_64 mediapipe==0.10.21"


def download(file_name: str) -> Path:
    """Through pip, so that the user's index settings hold."""
    folder = cache_folder() / "mediapipe-0.10.21"
    if not (folder / file_name).exists():
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", scratch, *_WHEEL.split()]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise SetupError(f"pip could not download mediapipe's wheel ({done.stderr.strip().splitlines()[-1]})")
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                for entry in wheel.namelist():
                    if Path(entry).name in {name for name, _ in FILES.values()}:
                        atomic.write(folder / Path(entry).name, wheel.read(entry))
    return folder / file_name


def convert(name: str, tflite: Path) -> onnx.ModelProto:
    """One network, taking BGR bytes and tuned for onnxruntime."""
    from signkiosk_export.conversion import from_tflite

    graph = Editor(from_tflite(tflite))
    _take_bgr_bytes(graph, centred=name == "face")
    if name == "hand":
        layout.mean_as_pooling(graph)
        pruning.constant_channels(graph := Editor(graph.finish()))
        _give_embedding(graph)
    else:
        _take_any_size(graph)
        layout.channels_in_whole_blocks(graph)
        layout.convolutions_before_upsampling(graph)
        layout.prelu_as_convolutions(graph)
    return graph.finish()


def _take_bgr_bytes(graph: Editor, *, centred: bool) -> None:
    """The networks want RGB from 0 to 1, or from -1 to 1 if `centred`. The first convolution absorbs that."""
    entry = graph.model.graph.input[0]
    (transpose,) = graph.consumers(entry.name)
    (convolution,) = graph.consumers(transpose.output[0])
    entry.name, entry.type.tensor_type.elem_type = "pixels", onnx.TensorProto.UINT8
    floats = graph.add("Cast", graph.add("Transpose", "pixels", perm=[0, 3, 1, 2]), to=onnx.TensorProto.FLOAT)
    if centred:
        graph.add("Sub", floats, graph.constant(127.5))
    graph.replace(transpose)
    convolution.input[1] = graph.constant(graph.constants[convolution.input[1]][:, ::-1] / (127.5 if centred else 255))


def _give_embedding(graph: Editor) -> None:
    """The pooled features, from which the landmarks are one matrix product, become a fifth output."""
    (pooled,) = graph.find("Flatten")
    graph.nodes.append(onnx.helper.make_node("Identity", pooled.output, ["embedding"]))
    output = onnx.helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, [1, EMBEDDING_WIDTH])
    graph.model.graph.output.append(output)


def _take_any_size(graph: Editor) -> None:
    """A detector is all convolutions, so it can look at a wide or a small region without padding it."""
    for node in graph.find("Resize"):
        node.input[2:] = [graph.constant([1, 1, 2, 2])]
    for node in graph.find("Reshape"):
        node.input[1] = graph.constant([1, -1, graph.constants[node.input[1]][-1]], np.int64)
    height, width = graph.model.graph.input[0].type.tensor_type.shape.dim[1:3]
    height.dim_param, width.dim_param = "height", "width"
    for output in graph.model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = "anchors"
