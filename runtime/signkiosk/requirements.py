"""One line for a library that is not installed, with the command that mends it."""

_EXTRAS = {
    "cpu": ("cv2", "onnxruntime"),
    "dask": ("distributed",),
    "heic": ("pillow_heif",),
    "serve": ("prometheus_client", "starlette", "uvicorn", "websockets"),
    "train": (
        "filelock", "huggingface_hub", "jinja2", "joblib", "keras", "matplotlib", "onnx", "platformdirs",
        "safetensors", "scipy", "skimage", "sklearn", "tensorflow", "tf2onnx",
    ),
}  # fmt: skip


def remedy_for(error: ImportError) -> str | None:
    """None if the module is none of those that the extras bring."""
    module = (error.name or "").partition(".")[0]
    for extra, modules in _EXTRAS.items():
        if module in modules:
            state = "is not installed" if isinstance(error, ModuleNotFoundError) else f"does not load ({error})"
            choice = " (or [gpu], for CUDA)" if extra == "cpu" else ""
            return f"{module} {state}; in signkiosk's folder, run: pip install '.[{extra}]'{choice}"
    return None
