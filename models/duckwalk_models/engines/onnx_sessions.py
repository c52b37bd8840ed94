"""Opens onnxruntime sessions that hold on to neither memory nor cores between two runs."""

from pathlib import Path
from typing import Any

from duckwalk_models.profiles import engine_threads


def open_session(path: Path, frugal: bool = False, as_written: bool = False) -> Any:
    """A frugal one reads its weights where they are mapped. Any other copies them into a quicker order.

    A graph that is run `as_written` widens each 8-bit weight just before its use. Optimised, all would be wide.
    """
    import onnxruntime

    onnxruntime.set_seed(0)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = engine_threads()
    options.log_severity_level = 3
    # An arena keeps its high-water mark until it is shrunk, but many small runs fragment the heap without one.
    options.enable_cpu_mem_arena = as_written
    options.enable_mem_pattern = False
    # Spinning threads take the cores from the next stage.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.disable_prepacking", str(int(frugal)))
    if as_written:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
