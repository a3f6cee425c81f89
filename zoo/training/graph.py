"""Runs an exported network with ONNX Runtime, which starts in a twentieth of torch's time."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from zoo.base.columns import Array


class Graph:
    """An ONNX graph that is stored without its weights. It runs on one core of the CPU.

    Args:
        file: the graph, whose weights are external tensors.
        weights: those tensors by name, as in a torch module's `state_dict`.

    Attributes:
        inputs: the names of what `run` takes.
    """

    def __init__(self, file: Path, weights: Mapping[str, Array]) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or importing it reports to its maker
        import onnxruntime as runtime

        self._made_from = file, weights
        runtime.disable_telemetry_events()  # should the user's program have imported it first
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # callers share out batches, which keeps every core busier
        options.log_severity_level = 3  # errors only
        self._weights = {
            name: runtime.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(values, np.float32))
            for name, values in weights.items()
            if values.dtype.kind == "f"
        }
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        self._session = runtime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self.inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __reduce__(self) -> tuple[type, tuple[Path, Mapping[str, Array]]]:
        """A session cannot be pickled, so a copy makes its own."""
        return Graph, self._made_from

    def run(self, **inputs: Array) -> dict[str, Array]:
        """Runs the graph. Several threads may do so at once.

        Args:
            **inputs: arrays of the types that the graph was exported with.

        Returns:
            Its outputs by name.

        Example:
            ```python
            def scores(graph: zoo.Graph, kelvin: zoo.Array) -> zoo.Array:
                return graph.run(kelvin=kelvin.astype(np.float32))["scores"]
            ```
        """
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))
