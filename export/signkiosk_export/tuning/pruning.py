"""Drop the parts of a network that add nothing to its answers."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import NodeProto

from signkiosk.arrays import Array, Inputs
from signkiosk.sessions import Graphs
from signkiosk_export.tuning.editor import Editor, attributes
from signkiosk_export.tuning.layout import BLOCK_CHANNELS

_LARGE_LAYER_WEIGHTS = 4_000_000  # weights; a smaller layer stays in the processor's cache
_FEWEST_INPUTS = 300
_MARGIN = 0.5  # standard deviations of a unit's input


def constant_channels(graph: Editor) -> None:
    """Weight decay left over half of the hand network's last depthwise filters at zero.

    Such a channel is one number everywhere, which joins the bias of the layers that read it.
    """
    for depthwise in graph.find("Conv"):
        filters, biases = (graph.constants[name] for name in depthwise.input[1:])
        dead = np.flatnonzero(~filters.any((1, 2, 3)))
        dead = dead[: len(dead) // BLOCK_CHANNELS * BLOCK_CHANNELS]
        if filters.shape[1] != 1 or not len(dead):
            continue
        at = graph.nodes.index(depthwise)
        expansion, _, _, clip = graph.nodes[at - 2 : at + 2]
        for node in (expansion, depthwise):
            node.input[1:] = [graph.constant(np.delete(graph.constants[name], dead, 0)) for name in node.input[1:]]
        next(entry for entry in depthwise.attribute if entry.name == "group").i -= len(dead)
        values = biases[dead].clip(*(graph.constants[name] for name in clip.input[1:]))
        _absorb(graph, clip, dead, values)


def prune_dead_units(model: onnx.ModelProto, inputs: Sequence[Inputs]) -> onnx.ModelProto:
    """Without the units of a large dense layer that none of the run's samples comes near to firing.

    Most of the static paper's die in training, and reading their weights takes a third of its time.
    """
    graph = Editor(model)
    large = [n for n in graph.find("MatMul") if np.size(graph.constants.get(n.input[1], 0)) >= _LARGE_LAYER_WEIGHTS]
    chain = large[:1]
    while 0 < len(chain) < 4 and len(readers := graph.consumers(chain[-1].output[0])) == 1:
        chain += readers
    if [node.op_type for node in chain] != ["MatMul", "Add", "Relu", "MatMul"] or len(inputs) < _FEWEST_INPUTS:
        return model
    product, total, _, reader = chain
    part = onnx.utils.Extractor(graph.model).extract_model(list(inputs[0]), list(total.output))
    opened = Graphs({"units": part.SerializeToString()})
    levels = np.concatenate([opened.run("units", tta_batch)[0] for tta_batch in inputs])
    reach = (levels.max(0) + _MARGIN * levels.std(0)) * np.linalg.norm(graph.constants[reader.input[1]], axis=1)
    kept = np.sort(np.argsort(-reach)[: BLOCK_CHANNELS * (np.count_nonzero(reach > 1e-5) // BLOCK_CHANNELS + 1)])
    for node, axis in ((product, 1), (total, 0), (reader, 0)):
        node.input[1] = graph.constant(graph.constants[node.input[1]].take(kept, axis))
    return graph.finish()


def _absorb(graph: Editor, source: NodeProto, channels: Array, values: Array) -> None:
    for reader in graph.consumers(source.output[0]):
        if reader.op_type in ("GlobalAveragePool", "Flatten"):
            _absorb(graph, reader, channels, values)
            continue
        weights, biases = (graph.constants[name] for name in reader.input[1:])
        axis = int(reader.op_type == "Conv" or attributes(reader).get("transB", 0))
        gained = values @ np.moveaxis(weights, axis, 0)[channels].reshape(len(channels), -1)
        reader.input[1:] = graph.constant(np.delete(weights, channels, axis)), graph.constant(biases + gained)
