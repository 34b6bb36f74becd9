"""onnxruntime sessions, on the device that was asked for or with the reason why not."""

import contextlib
import copy
import io
import logging
import os
import threading
from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np
import onnxruntime

from signkiosk.arrays import Array, Inputs
from signkiosk.errors import ModelError, SetupError, UsageError

Device = Literal["auto", "cpu", "cuda"]

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_USUAL_SIDE = 192
_MAX_DEFAULT_THREADS = 4  # these networks are too small to gain from more

log = logging.getLogger(__name__)
onnxruntime.disable_telemetry_events()  # for Windows's tracing, which ignores ORT_DISABLE_TELEMETRY


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Graphs:
    """A model's ONNX graphs by name. Each is compiled when first run, and any thread may run it."""

    def __init__(
        self,
        graphs: Mapping[str, bytes],
        device: Device = "cpu",
        threads: int | None = None,
        source: str = "model",
    ) -> None:
        if device not in get_args(Device):
            raise UsageError(f"device must be auto, cpu or cuda, not {device!r}")
        if threads is not None and threads < 1:
            raise UsageError(f"threads must be 1 or more, not {threads}")
        self.threads = threads or min(usable_cores(), _MAX_DEFAULT_THREADS)
        self._graphs, self._source = graphs, source
        self._sessions: dict[tuple[str, int], Any] = {}
        self._lock = threading.Lock()
        self._caller = threading.local()
        self.provider = _CPU
        if device == "cuda" or (device == "auto" and _CUDA in onnxruntime.get_available_providers()):
            fault = cuda_fault(min(graphs.values(), key=len))
            if fault is None:
                self.provider = _CUDA
            elif device == "cuda":
                raise SetupError(f"CUDA cannot be used: {fault}; or pass --device cpu")
            else:
                log.warning("running on the CPU, as CUDA cannot be used: %s", fault)

    @property
    def on_gpu(self) -> bool:
        return self.provider == _CUDA

    def __contains__(self, name: str) -> bool:
        return name in self._graphs

    def with_threads(self, threads: int) -> "Graphs":
        """The same graphs and sessions, run on that many threads. One thread costs the least CPU time."""
        other = copy.copy(self)
        other.threads = threads
        return other

    def keep_to_this_thread(self) -> None:
        """Make every run from the calling thread single-threaded, as suits a worker of a pool."""
        self._caller.single_threaded = True

    @property
    def kept_to_this_thread(self) -> bool:
        return getattr(self._caller, "single_threaded", False)

    def run(self, name: str, inputs: Inputs) -> list[Array]:
        """The outputs of one graph."""
        session = self.session(name)
        try:
            outputs: list[Array] = _run_bound(session, inputs) if self.on_gpu else session.run(None, inputs)
        except Exception as error:  # onnxruntime's errors have no narrower base
            raise ModelError(self._source, f"graph {name} failed: {error}") from error
        return outputs

    def warm_up(self) -> None:
        """Run each graph once. CUDA loads its kernels on first use, which would stall a visitor's first frames."""
        for name in self._graphs:
            self.run(name, {entry.name: _zeros(entry) for entry in self.session(name).get_inputs()})

    def session(self, name: str) -> Any:
        alone = self.on_gpu or self.kept_to_this_thread
        key = name, 1 if alone else self.threads
        with self._lock:
            if key not in self._sessions:
                try:
                    self._sessions[key] = _compile(self._graphs[name], self.provider, key[1])
                except Exception as error:
                    raise ModelError(self._source, f"graph {name} cannot be loaded: {error}") from error
            return self._sessions[key]


def cuda_fault(graph: bytes) -> str | None:
    """Why CUDA cannot run `graph`, with the remedy. A provider can be listed and still fail to load."""
    if _CUDA not in onnxruntime.get_available_providers():
        return "this onnxruntime has no CUDA provider; uninstall it, then install signkiosk[gpu]"
    remedy = "check that `nvidia-smi` shows a GPU and that signkiosk[gpu] brought CUDA and cuDNN"
    if hasattr(onnxruntime, "preload_dlls"):  # a Jetson's older build links to the system's libraries
        with contextlib.redirect_stdout(io.StringIO()):  # it prints each failure among our results
            onnxruntime.preload_dlls()
    onnxruntime.set_default_logger_severity(4)
    try:
        if _CUDA in _compile(graph, _CUDA, 1).get_providers():
            return None
    except Exception as error:
        return f"{' '.join(str(error).split())[-240:]}; {remedy}"
    return f"the CUDA provider's libraries or the driver did not load; {remedy}"


def _run_bound(session: Any, inputs: Inputs) -> list[Array]:
    """Each input is copied to the device once, and each output straight back."""
    binding = session.io_binding()
    contiguous = {name: np.ascontiguousarray(array) for name, array in inputs.items()}  # they must outlive the run
    for name, array in contiguous.items():
        binding.bind_cpu_input(name, array)
    for output in session.get_outputs():
        binding.bind_output(output.name)
    session.run_with_iobinding(binding)
    outputs: list[Array] = binding.copy_outputs_to_cpu()
    return outputs


def _zeros(entry: Any) -> Array:
    """An input of one batch. A length that may vary is a detector's height or width."""
    shape = [length if isinstance(length, int) else _USUAL_SIDE for length in entry.shape[1:]]
    return np.zeros((1, *shape), np.uint8 if entry.type == "tensor(uint8)" else np.float32)


def _compile(graph: bytes, provider: str, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Threads may spin between the nodes of one run, but sleep between frames.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # The detectors take any size, and by default cuDNN would try out all its algorithms on each new one.
    settings = {"cudnn_conv_algo_search": "HEURISTIC"} if provider == _CUDA else {}
    # Left on, the fallback prints to standard output and carries on with the CPU.
    session = onnxruntime.InferenceSession(graph, options, providers=[(provider, settings)], enable_fallback=0)
    session.disable_fallback()
    return session
