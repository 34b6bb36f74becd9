"""The process that reads uploads. Requests and answers are pickles on its standard input and output."""

import contextlib
import os
import pickle
import sys

import cv2

from signkiosk.errors import InputError, SignkioskError


def main() -> None:
    """Take a model's loader and its files' contents, then answer each path and `top` until the server has gone."""
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # onnxruntime prints some of its messages
    cv2.setNumThreads(1)
    loader, contents = pickle.load(requests)
    model = None
    while True:
        upload, top = pickle.load(requests)
        try:
            if model is None:
                # Beside the upload, which the server removes even if it has killed this process.
                paths = [upload.with_name(f"model-{number}") for number in range(len(contents))]
                for path, content in zip(paths, contents, strict=True):
                    path.write_bytes(content)
                model, contents = loader(paths, threads=1), None
            answer = model.predict(upload, top).as_json()
        except (SignkioskError, OSError) as error:
            answer = error
        except MemoryError:
            answer = InputError(upload, "there is not enough memory for it")
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        main()
