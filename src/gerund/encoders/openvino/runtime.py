"""OpenVINO, imported without its usage reporting, and set up for Gerund's towers."""

import os
import sys
from functools import cache
from queue import SimpleQueue
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

# `import openvino` imports its model converter if it can, and the converter reports that to
# Google Analytics. A None entry makes that one import fail, which OpenVINO allows for.
_CONVERTER = "openvino.tools.ovc"
sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
try:
    import openvino as ov
    from openvino import opset13 as ops
finally:
    if sys.modules[_CONVERTER] is None:
        del sys.modules[_CONVERTER]

# The bindings fill their NumPy tables at the first use, and deadlock if two threads get there
# at once.
_ = ov.Tensor(np.zeros(1, np.float32)).data

__all__ = [
    "Tower",
    "compile_settings",
    "core",
    "float_precision",
    "has_fp16",
    "imported",
    "ops",
    "ov",
]

_FIRST_PROCESS = os.getpid()
_BLOBS: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def _forked() -> bool:
    """A forked child inherits OpenVINO's thread pools but not their threads, so must use none."""
    return os.getpid() != _FIRST_PROCESS


@cache
def core() -> Any:
    return ov.Core()


def float_precision() -> str:
    """The quickest floating-point type that this CPU has in hardware with the range of fp32."""
    # OpenVINO lists bf16 even where oneDNN has been told to keep to older instructions.
    allowed = not _limit() or _limit().endswith(("BF16", "FP16", "AMX", "ALL", "DEFAULT"))
    return "bf16" if allowed and "BF16" in _capabilities() else "fp32"


def has_fp16() -> bool:
    """Whether this CPU computes in half precision, as most Arm ones do."""
    return "FP16" in _capabilities() and not _limit()


def processor() -> str:
    """Changes with anything that could change which precision is quickest."""
    name = core().get_property("CPU", "FULL_DEVICE_NAME").strip()
    return f"{name} {','.join(_capabilities())} {_limit()} {ov.__version__}"


def _capabilities() -> list[str]:
    return core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _limit() -> str:
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()


def compile_settings(floats: str, streams: int = 1) -> dict[str, Any]:
    return {
        "INFERENCE_PRECISION_HINT": {"fp32": "f32", "bf16": "bf16", "fp16": "f16"}[floats],
        "PERFORMANCE_HINT": "THROUGHPUT" if streams > 1 else "LATENCY",
        "NUM_STREAMS": str(0 if _forked() else streams),  # 0 runs in the caller's thread.
        "ENABLE_CPU_PINNING": False,  # Decoding threads and other programs share the cores.
    }


def imported(blob: Any, settings: dict[str, Any]) -> Any:
    """A compiled graph from its exported bytes. Exporting it again would give unreadable ones."""
    compiled = core().import_model(blob, "CPU", settings)
    _BLOBS[compiled] = blob
    return compiled


class Tower:
    """A compiled graph that `streams` threads can run at once."""

    def __init__(self, compiled: Any, streams: int = 1) -> None:
        self._compiled = compiled
        # A request waits in line, so that no stream is idle while Python hands in the next.
        self._idle = {os.getpid(): _requests(compiled, streams + (streams > 1))}

    def __call__(self, inputs: NDArray[Any] | list[NDArray[Any]]) -> list[NDArray[Any]]:
        idle = self._idle.get(os.getpid()) or self._idle.setdefault(os.getpid(), self._anew())
        request = idle.get()
        try:
            if _forked():
                request.infer(inputs, share_outputs=True)
            else:  # With `infer`, two threads may queue for one stream while another is idle.
                request.start_async(inputs)
                request.wait()
            return [tensor.data.copy() for tensor in request.output_tensors]
        finally:
            idle.put(request)

    def _anew(self) -> SimpleQueue[Any]:
        """A forked child's own copy."""
        hint = "INFERENCE_PRECISION_HINT"
        settings = compile_settings("fp32") | {hint: self._compiled.get_property(hint)}
        blob = _BLOBS[self._compiled] if self._compiled in _BLOBS else self._compiled.export_model()
        return _requests(core().import_model(blob, "CPU", settings), 1)


def _requests(compiled: Any, count: int) -> SimpleQueue[Any]:
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(count):
        idle.put(compiled.create_infer_request())
    return idle
