"""The pieces of work that `make bench` times: their real inputs, and who takes part."""

import compileall
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import onnx
from skimage.feature import hog as reference_hog

import signkiosk
from benchmarks.common import DATA, MODELS, data_set
from benchmarks.letters import asl_run
from benchmarks.papers import experiment, final_model
from benchmarks.turns import PEERS_PYTHON, Contender, pinned, race, started
from signkiosk.extractors.pixels import Pixels
from signkiosk.media.clips import read_frames
from signkiosk.media.pictures import read_picture
from signkiosk.modelfile import STARTER
from signkiosk.preprocess import hog
from signkiosk_export.conversion import from_keras
from signkiosk_export.framework import keras, muted
from signkiosk_export.pretrained import mobilenet, original
from signkiosk_export.trained import NETWORK
from signkiosk_train.recipes.recipe import join

OURS, MEDIAPIPE = "signkiosk", "MediaPipe Hands"
LETTERS, WORDS = MODELS / "letters.signkiosk", MODELS / "words.signkiosk"


def peer(factory: str, *after: object, before: tuple[object, ...] = ()) -> Contender:
    return Contender(f"peers.{factory}", after, before, PEERS_PYTHON)


class CameraFrames(Sequence):
    """640x480 at 30 frames/s with sensor noise: the clips one after another, then as long an empty room."""

    def __init__(self, clips: list[Path], idle_frames: int | None = None) -> None:
        pictures = [frame.picture for path in clips for frame in read_frames(path)]
        self._signing = [pictures[index * 25 // 30] for index in range(len(pictures) * 30 // 25)]
        self._length = len(self._signing) + (idle_frames or len(self._signing))
        self._room = cv2.resize(read_picture(DATA / "backgrounds/0414.jpg"), (640, 480))
        self._grain = np.random.default_rng(0).normal(0, 3, (7, 480, 640, 3)).round().astype(np.int16)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> tuple[np.ndarray, float]:
        picture = self._room.copy()
        if index < len(self._signing):
            picture[:, 80:560] = cv2.resize(self._signing[index], (480, 480))
        return cv2.add(picture, self._grain[index % 7], dtype=cv2.CV_8U), index / 30


class Races:
    """Accuracy is of models that never saw these inputs, but for the starter, which saw all of Massey."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        test = [sample for sample in data_set("wlasl100").samples if sample.part == "test"][::12]
        self._clips, self._glosses = [str(sample.path) for sample in test], [sample.label for sample in test]

    @cached_property
    def _static(self) -> tuple[Path, list[str], list[np.ndarray], list[str]]:
        import tensorflow as tf

        run = experiment("static-paper-massey", folds=1)
        fold, items = run.outcome.folds[0], run.outcome.survey.items
        network = keras.saving.load_model(shutil.copy(run.folder / fold.name / NETWORK, self._folder / "static.keras"))
        onnx.save(from_keras(network), self._folder / "static.onnx")
        with muted():
            network.export(self._folder / "saved", verbose=False)
            converted = tf.lite.TFLiteConverter.from_saved_model(str(self._folder / "saved")).convert()
        (self._folder / "static.tflite").write_bytes(converted)
        samples = [items[index].sample for index in fold.held_out][::2]
        return (
            run.export(fold.name),
            run.outcome.settings.labels,
            [read_picture(s.path) for s in samples],
            [s.label for s in samples],
        )

    @cached_property
    def _words_paper(self) -> tuple[Path, list[str]]:
        model, labels = final_model("words-paper-official")
        onnx.save(from_keras(keras.saving.load_model(model.parent / "final" / NETWORK)), self._folder / "sequence.onnx")
        onnx.save(from_keras(mobilenet.build(original("mobilenet"))), self._folder / "mobilenet.onnx")
        return model, labels

    def hog(self, threads: int) -> dict:
        times = {OURS: [], "scikit-image": []}
        for grey in (hog.enhance(Pixels(None).observe(picture)) for picture in self._static[2][::4]):
            floats = grey / 255
            for name, work, arguments in (
                (OURS, hog.hog, (grey,)),
                ("scikit-image", reference_hog, (floats, 9, (8, 8), (2, 2))),
            ):
                for _ in range(5):
                    start = time.perf_counter()
                    work(*arguments)
                    times[name].append(time.perf_counter() - start)
        return {name: _percentiles(taken) for name, taken in times.items()}

    def static(self, threads: int) -> dict:
        model, labels, pictures, right = self._static
        engines = {"stock route": "onnxruntime", "OpenVINO": "openvino", "LiteRT": "litert"}
        contenders = {
            OURS: Contender("ours:predict", (model,)),
            "starter": Contender("ours:predict", (STARTER,)),
            **{name: peer("networks:static", self._folder, labels, before=(key,)) for name, key in engines.items()},
            "Keras": Contender("peers.networks:static", (self._folder, labels), ("keras",)),
        }
        return race(contenders, pictures, right, threads)

    def words_paper(self, threads: int) -> dict:
        model, labels = self._words_paper
        contenders = {
            OURS: Contender("ours:predict", (model,)),
            "stock route": peer("networks:clip", self._folder, labels, before=(False,)),
            "stock route, every frame": peer("networks:clip", self._folder, labels, before=(True,)),
        }
        return race(contenders, self._clips[:13], self._glosses[:13], threads)

    def last_frame(self, threads: int) -> dict:
        results = {}
        for name, model in (("words-paper", self._words_paper[0]), ("words", WORDS)):
            extractor = signkiosk.load(model).extractor
            seen = [extractor.observe_file(Path(path)) for path in self._clips[:6]]
            results |= race({name: Contender("ours:last_frame", (model,))}, seen * 20, None, threads)
        return results

    def words(self, threads: int) -> dict:
        contenders = {
            OURS: Contender("ours:predict", (WORDS,)),
            MEDIAPIPE: peer("hands:word", WORDS, before=(1,)),
            "MediaPipe Hands, our frames only": peer("hands:word", WORDS, before=(2,)),
        }
        return race(contenders, self._clips, self._glosses, threads)

    @cached_property
    def _letters(self) -> tuple[Path, list[np.ndarray], list[str]]:
        run = asl_run()
        items = run.outcome.survey.items
        fold = next(f for f in run.outcome.scored if any(items[i].sample.signer == "user5" for i in f.held_out))
        samples = [items[index].sample for index in fold.held_out if items[index].sample.signer == "user5"]
        return run.export(fold.name), [read_picture(s.path) for s in samples], [s.label for s in samples]

    def letters(self, threads: int) -> dict:
        model, pictures, right = self._letters
        contenders = {OURS: Contender("ours:predict", (model, "a-z")), MEDIAPIPE: peer("hands:letter", model)}
        return race(contenders, pictures, right, threads)

    def _live(self, frames: CameraFrames, threads: int) -> dict:
        contenders = {OURS: Contender("ours:live", (WORDS,)), "letters": Contender("ours:live", (LETTERS,))}
        return race(contenders | {MEDIAPIPE: peer("hands:live")}, frames, None, threads)

    def live(self, threads: int) -> dict:
        return self._live(CameraFrames(list(map(Path, self._clips[:6]))), threads)

    def empty(self, threads: int) -> dict:
        return self._live(CameraFrames([], idle_frames=600), threads)

    def first_label(self, threads: int) -> dict:
        path, times = DATA / "webcam_letters/b/user5_B1.jpg", {OURS: [], MEDIAPIPE: []}
        compileall.compile_dir(Path(signkiosk.__file__).parent, quiet=1)  # as installing does, and did for the peer
        command = pinned(threads, Path(sys.executable).with_name("signkiosk"), "predict", path, "--model", LETTERS)
        for _ in range(6):
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                times[OURS].append(time.perf_counter() - start)
            start = time.perf_counter()
            with started(peer("hands:letter", LETTERS), threads) as ask:
                ask(read_picture(path))
                times[MEDIAPIPE].append(time.perf_counter() - start)
        return {name: _percentiles(taken[1:]) for name, taken in times.items()}

    def training(self, threads: int) -> dict:
        _, labels, pictures, right = self._static
        inputs = join([Pixels.encode(Pixels(None).observe(picture)) for picture in pictures[::7][:32]])
        batch = inputs, np.eye(36, dtype=np.float32)[[labels.index(label) for label in right[::7][:32]]]
        contenders = {OURS: Contender("ours:training"), "Keras": Contender("peers.networks:training", (self._folder,))}
        return race(contenders, [batch] * 9, None, threads)


def _percentiles(seconds: list[float]) -> dict[str, float]:
    return dict(zip(("p50", "p95"), (1000 * np.percentile(seconds, (50, 95))).round(3).tolist(), strict=True))
