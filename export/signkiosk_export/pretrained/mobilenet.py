"""timm's ImageNet weights for MobileNetV2, laid into a Keras model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from signkiosk.errors import SetupError
from signkiosk.extractors.backbone import SIZE

if TYPE_CHECKING:
    import onnx

REPOSITORY = "timm/mobilenetv2_100.ra_in1k"
NOTICE = (
    f"The graph mobilenet is converted from {REPOSITORY} by Ross Wightman, trained on ImageNet-1k, under the "
    "Apache License 2.0 (https://www.apache.org/licenses/LICENSE-2.0). Its classifier was removed."
)
FILES = {"mobilenet": ("model.safetensors", "55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e")}

_MEAN, _DEVIATION = np.array([0.406, 0.456, 0.485]), np.array([0.225, 0.224, 0.229])  # ImageNet's, as BGR
_STAGES = ((2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))  # blocks and stride, after the first stage


def download(file_name: str) -> Path:
    """From the Hugging Face hub, or its cache."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, file_name))
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise SetupError(f"{REPOSITORY} could not be downloaded ({' '.join(str(error).split())})") from error


def convert(name: str, safetensors: Path) -> onnx.ModelProto:
    """The network without its classifier, tuned for onnxruntime."""
    from signkiosk_export.conversion import from_keras
    from signkiosk_export.tuning.heads import tune

    return tune(from_keras(build(safetensors)))


def build(safetensors: Path) -> Any:
    """(batch, 1280) features from (batch, 224, 224, 3) uint8 BGR."""
    from safetensors.numpy import load_file

    from signkiosk_export.framework import keras

    layers, weights = keras.layers, load_file(safetensors)
    weights["conv_stem.weight"] = weights["conv_stem.weight"][:, ::-1] / _DEVIATION[:, None, None] / 255

    def unit(x: Any, convolution: str, norm: str, stride: int = 1, *, clipped: bool = True) -> Any:
        kernel = weights[f"{convolution}.weight"]
        filters, fan_in, size, _ = kernel.shape
        if size > 1:  # PyTorch pads both sides alike; Keras's "same" does not when it strides
            x = layers.ZeroPadding2D(size // 2)(x)
        depthwise = fan_in == 1
        layer = (
            layers.DepthwiseConv2D(size, stride, use_bias=False)
            if depthwise
            else layers.Conv2D(filters, size, stride, use_bias=False)
        )
        normalise = layers.BatchNormalization(epsilon=1e-5)
        x = normalise(layer(x))
        layer.set_weights([kernel.transpose((2, 3, 0, 1) if depthwise else (2, 3, 1, 0))])
        normalise.set_weights([weights[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")])
        return layers.ReLU(6)(x) if clipped else x

    pixels = keras.Input((SIZE, SIZE, 3), dtype="uint8", name="pixels")
    x = unit(keras.ops.cast(pixels, "float32") - (255 * _MEAN).astype(np.float32), "conv_stem", "bn1", 2)
    x = unit(unit(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1"), "blocks.0.0.conv_pw", "blocks.0.0.bn2", clipped=False)
    for stage, (blocks, stride) in enumerate(_STAGES, 1):
        for index in range(blocks):
            block = f"blocks.{stage}.{index}"
            y = unit(x, f"{block}.conv_pw", f"{block}.bn1")
            y = unit(y, f"{block}.conv_dw", f"{block}.bn2", 1 if index else stride)
            y = unit(y, f"{block}.conv_pwl", f"{block}.bn3", clipped=False)
            x = x + y if index else y
    return keras.Model({"pixels": pixels}, layers.GlobalAveragePooling2D()(unit(x, "conv_head", "bn2")))
