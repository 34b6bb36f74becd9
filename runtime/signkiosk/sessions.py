"""onnxruntime sessions, on the device that was asked for or with the reason why not."""

import contextlib
import copy
import ctypes
import io
import logging
import os
import threading
import weakref
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, get_args

import numpy as np
import onnxruntime

from signkiosk.arrays import Array, Inputs
from signkiosk.errors import ModelError, SetupError, UsageError

type Device = Literal["auto", "cpu", "cuda"]

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_DETECTORS = ("palm", "face")
"""They stay on the CPU. Their input changes size all the time, and on CUDA each change rebuilds every convolution."""
_USUAL_SIDE = 192
_MAX_DEFAULT_THREADS = 4  # these networks are too small to gain from more

log = logging.getLogger(__name__)
onnxruntime.disable_telemetry_events()  # for Windows's tracing, which ignores ORT_DISABLE_TELEMETRY


def usable_cores() -> int:
    """Those that this process may run on."""
    return os.process_cpu_count() or 1


class _Compiled:
    """The sessions of one process, by graph and number of threads."""

    everywhere: ClassVar[weakref.WeakSet[_Compiled]] = weakref.WeakSet()

    def __init__(self) -> None:
        self.sessions: dict[tuple[str, int], Any] = {}
        self.lock = threading.Lock()
        self.everywhere.add(self)

    @classmethod
    def abandon_all(cls) -> None:
        """A forked child has none of its parent's threads. To free a session would wait for them for ever."""
        for compiled in cls.everywhere:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(compiled.sessions))
            compiled.sessions, compiled.lock = {}, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Compiled.abandon_all)


class Graphs:
    """A model's ONNX graphs by name. Each is compiled when first run, and any thread may run it."""

    def __init__(
        self,
        graphs: Mapping[str, bytes],
        device: Device = "cpu",
        threads: int | None = None,
        source: str = "model",
    ) -> None:
        if device not in get_args(Device.__value__):
            raise UsageError(f"device must be auto, cpu or cuda, not {device!r}")
        if threads is not None and threads < 1:
            raise UsageError(f"threads must be 1 or more, not {threads}")
        self.threads = threads or min(usable_cores(), _MAX_DEFAULT_THREADS)
        self._graphs, self._source = graphs, source
        self._compiled = _Compiled()
        self._caller = threading.local()
        self.provider = _CPU
        if device == "cuda" or (device == "auto" and _CUDA in onnxruntime.get_available_providers()):
            self.provider = _CUDA
            if fault := self._cuda_fault():
                if device == "cuda":
                    raise SetupError(f"CUDA cannot be used: {fault}; or pass --device cpu")
                log.warning("running on the CPU, as CUDA cannot be used: %s", fault)
                self.provider, self._compiled = _CPU, _Compiled()

    @property
    def on_gpu(self) -> bool:
        return self.provider == _CUDA

    def __contains__(self, name: str) -> bool:
        return name in self._graphs

    def with_threads(self, threads: int) -> Graphs:
        """The same graphs and sessions, run on that many threads. One thread costs the least CPU time."""
        other = copy.copy(self)
        other.threads = threads
        return other

    def without(self, name: str) -> Graphs:
        """The same graphs and sessions, less one."""
        other = copy.copy(self)
        other._graphs = {key: graph for key, graph in self._graphs.items() if key != name}
        return other

    def keep_to_this_thread(self) -> None:
        """Make every run from the calling thread single-threaded, as suits a worker of a pool."""
        self._caller.single_threaded = True

    @property
    def kept_to_this_thread(self) -> bool:
        return getattr(self._caller, "single_threaded", False)

    def run(self, name: str, inputs: Inputs) -> list[Array]:
        """The outputs of one graph."""
        session, on_gpu = self.session(name), self._provider_of(name) == _CUDA
        try:
            outputs: list[Array] = _run_bound(session, inputs) if on_gpu else session.run(None, inputs)
        except Exception as error:  # onnxruntime's errors have no narrower base
            raise ModelError(self._source, f"graph {name} failed: {error}") from error
        return outputs

    def session(self, name: str) -> Any:
        """The graph's onnxruntime session for the calling thread."""
        provider, compiled = self._provider_of(name), self._compiled
        key = name, 1 if provider == _CUDA or self.kept_to_this_thread else self.threads
        with compiled.lock:
            if key not in compiled.sessions:
                try:
                    compiled.sessions[key] = _compile(self._graphs[name], provider, key[1])
                except Exception as error:
                    raise ModelError(self._source, f"graph {name} cannot be loaded: {error}") from error
            return compiled.sessions[key]

    def _provider_of(self, name: str) -> str:
        return _CPU if name in _DETECTORS else self.provider

    def _cuda_fault(self) -> str | None:
        """Why CUDA cannot run the graphs, with the remedy.

        Each is run once: a provider can be listed and not load, and cuDNN loads only for the first convolution.
        That also spares a visitor's first frames the wait for CUDA's kernels.
        """
        if _CUDA not in onnxruntime.get_available_providers():
            return "this onnxruntime has no CUDA provider; uninstall it, then install signkiosk[gpu]"
        remedy = "check that `nvidia-smi` shows a GPU, with a driver for the CUDA that signkiosk[gpu] brought"
        onnxruntime.set_default_logger_severity(4)
        # onnxruntime prints its failures to load a library.
        with contextlib.redirect_stdout(io.StringIO()):
            onnxruntime.preload_dlls()
            try:
                for name in self._graphs:
                    session = self.session(name)
                    if self._provider_of(name) not in session.get_providers():
                        return f"the CUDA provider's libraries or the driver did not load; {remedy}"
                    self.run(name, {entry.name: _zeros(entry) for entry in session.get_inputs()})
            except ModelError as error:
                return f"{error.cause[-240:]}; {remedy}"
        return None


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
    """An input of one batch. Another length that may vary, such as a detector's width, gets a usual one."""
    shape = [length if isinstance(length, int) else _USUAL_SIDE for length in entry.shape[1:]]
    kind = entry.type.removeprefix("tensor(").removesuffix(")")
    return np.zeros((1, *shape), "float32" if kind == "float" else kind)


def _compile(graph: bytes, provider: str, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Threads may spin between the nodes of one run, but sleep between frames.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # By default cuDNN would try out all its algorithms on each new size of batch.
    settings = {"cudnn_conv_algo_search": "HEURISTIC"} if provider == _CUDA else {}
    # Left on, the fallback carries on with the CPU in silence.
    session = onnxruntime.InferenceSession(graph, options, providers=[(provider, settings)], enable_fallback=0)
    session.disable_fallback()
    return session
