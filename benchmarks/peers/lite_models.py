"""MediaPipe's lite networks, packed for its Tasks API: `python -m benchmarks.peers.lite_models WHEEL`.

Google publishes only the slower, full networks in that form. The lite ones are in the wheel of mediapipe 0.10.21.
"""

import sys
import zipfile
from pathlib import Path

import flatbuffers
from mediapipe.tasks.metadata import metadata_schema_py_generated as metadata
from mediapipe.tasks.metadata import schema_py_generated as tflite

HANDS, FACES = Path(sys.prefix, "hand_landmarker_lite.task"), Path(sys.prefix, "face_detector.tflite")


def _packed(table: object, identifier: bytes) -> bytearray:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), identifier)
    return builder.Output()


def with_normalisation(network: bytes, mean: float, deviation: float) -> bytearray:
    """The Tasks API reads from a network's metadata how to scale its pixels."""
    model = tflite.ModelT.InitFromObj(tflite.Model.GetRootAs(network))
    options = metadata.NormalizationOptionsT([mean], [deviation])
    scaling = metadata.ProcessUnitT(metadata.ProcessUnitOptions.NormalizationOptions, options)
    graph = metadata.SubGraphMetadataT(
        inputTensorMetadata=[metadata.TensorMetadataT(processUnits=[scaling])],
        outputTensorMetadata=[metadata.TensorMetadataT() for _ in model.subgraphs[0].outputs],
    )
    model.metadata = [tflite.MetadataT("TFLITE_METADATA", len(model.buffers))]
    model.buffers.append(tflite.BufferT(_packed(metadata.ModelMetadataT(subgraphMetadata=[graph]), b"M001")))
    return _packed(model, b"TFL3")


def main(wheel: str) -> None:
    modules = zipfile.Path(wheel, "mediapipe/modules/")
    with zipfile.ZipFile(HANDS, "w") as bundle:
        for name, source in (
            ("hand_detector.tflite", "palm_detection/palm_detection_lite.tflite"),
            ("hand_landmarks_detector.tflite", "hand_landmark/hand_landmark_lite.tflite"),
        ):
            bundle.writestr(name, with_normalisation((modules / source).read_bytes(), 0, 255))
    face = modules / "face_detection/face_detection_short_range.tflite"
    FACES.write_bytes(with_normalisation(face.read_bytes(), 127.5, 127.5))


if __name__ == "__main__":
    main(sys.argv[1])
