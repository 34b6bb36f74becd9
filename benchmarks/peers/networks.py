"""The papers' models on other engines, with scikit-image's HOG."""

import cv2
import numpy as np


def _session(path, threads):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options)


def static(engine, threads, folder, labels):
    from skimage.feature import hog

    from signkiosk.media.scaling import resize
    from signkiosk.preprocess.hog import enhance

    if engine == "onnxruntime":
        session = _session(f"{folder}/static.onnx", threads)

        def run(inputs):
            return session.run(None, inputs)[0]
    elif engine == "openvino":
        import openvino

        core = openvino.Core()
        network = core.read_model(f"{folder}/static.onnx")
        network.reshape({"pixels": [1, 128, 128, 3], "hog": [1, 8100]})
        settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
        request = core.compile_model(network, "CPU", settings).create_infer_request()

        def run(inputs):
            return request.infer(inputs, share_inputs=True)[0]
    elif engine == "litert":
        from ai_edge_litert.interpreter import Interpreter

        runner = Interpreter(f"{folder}/static.tflite", num_threads=threads).get_signature_runner()

        def run(inputs):
            return next(iter(runner(**inputs).values()))
    else:
        import keras

        run = keras.saving.load_model(f"{folder}/static.keras", compile=False).predict_on_batch

    def answer(picture):
        small = resize(picture, 128, 128)
        gradients = hog(enhance(small) / np.float32(255), 9, (8, 8), (2, 2))
        return labels[run({"pixels": small[None], "hog": gradients[None].astype(np.float32)}).argmax()]

    return answer


def clip(every_frame, threads, folder, labels):
    backbone, head = (_session(f"{folder}/{name}.onnx", threads) for name in ("mobilenet", "sequence"))

    def answer(path):
        capture, frames = cv2.VideoCapture(path), []
        while (frame := capture.read()[1]) is not None:
            frames.append(frame)
        chosen = np.linspace(0, len(frames) - 1, 20).round().astype(int)
        batch = np.stack(
            [cv2.resize(frame, (224, 224)) for frame in (frames if every_frame else map(frames.__getitem__, chosen))]
        )
        features = backbone.run(None, {"pixels": batch})[0]
        return labels[head.run(None, {"frames": (features[chosen] if every_frame else features)[None]})[0].argmax()]

    return answer


def training(threads, folder):
    import keras

    network = keras.saving.load_model(f"{folder}/static.keras", compile=False)
    network.compile(keras.optimizers.Nadam(1e-3, epsilon=1e-8), keras.losses.CategoricalCrossentropy(from_logits=True))
    return lambda batch: float(network.train_on_batch(*batch))
