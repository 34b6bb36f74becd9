"""The small hand network: Google's full one, with this project's change added, reading a smaller crop."""

from pathlib import Path

import onnx
from safetensors.numpy import load_file

from signkiosk.manifest import DataCredit
from signkiosk.tracking.landmarks import CROP_SIZES, SMALL
from signkiosk_export.tuning.editor import Editor

CHANGE = Path(__file__).parents[1] / "shipped" / "hand_small.safetensors"
"""What to add to each weight of the full network's converted graph, by name."""
NOTICE = "The graph hand_small is the graph hand, tuned by signkiosk. The terms of its training data bind it."
CREDIT = DataCredit(
    "the tuned tracker",
    samples=6264,
    terms=(
        "WLASL: Li, Rodriguez, Yu and Li, WACV 2020, C-UDA 1.0, no commercial use; "
        "Massey: Barczak, Reyes, Abastillas, Piccio and Susnjak, 2011, no licence stated; "
        "ISL: Nachane, Makode and Huse, no licence stated; a course's letters, no licence stated; "
        "NUS Hand Posture II: Pisharady, Vadakkepat and Loh, academic use only"
    ),
)


def build(full: bytes) -> bytes:
    """From the full network's converted graph."""
    graph = Editor(onnx.load_from_string(full))
    for name, change in load_file(CHANGE).items():
        graph.constants[name] = graph.constants[name] + change
    for side in graph.model.graph.input[0].type.tensor_type.shape.dim[1:3]:
        side.dim_value = CROP_SIZES[SMALL]
    small: bytes = graph.finish().SerializeToString()
    return small
