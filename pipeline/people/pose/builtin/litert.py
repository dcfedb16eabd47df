"""Running a TFLite network, cut down to the outputs that are used."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import ModelT
from numpy.typing import NDArray


class Network:
    def __init__(self, path: Path, outputs: Sequence[int] | None, threads: int) -> None:
        model = path.read_bytes()
        if outputs is not None:
            model = _pruned(model, outputs)
        with _no_banner():
            self._interpreter = Interpreter(model_content=model, num_threads=threads)
            self._interpreter.allocate_tensors()
        (image,) = self._interpreter.get_input_details()
        self._input = image["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.side = int(image["shape"][1])

    def __call__(self, image: NDArray) -> list[NDArray[np.float32]]:
        self._interpreter.set_tensor(self._input, image[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


def sigmoid(logit: NDArray) -> NDArray:
    return 1 / (1 + np.exp(-logit.clip(-30, 30)))


def _pruned(content: bytes, outputs: Sequence[int]) -> bytes:
    """The model without the operators that only its other outputs need."""
    model = ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.outputs = [graph.outputs[output] for output in outputs]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@contextmanager
def _no_banner() -> Iterator[None]:
    """LiteRT announces itself on the process's stderr, and has no switch for that."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
