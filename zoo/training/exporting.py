"""Makes ONNX graphs from the torch code, for `Graph` to run. Needs the `dev` extra."""

from collections.abc import Callable, Mapping
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from zoo.base.errors import ZooError
from zoo.imagery.sampling import resampled, view_points
from zoo.interfaces import Features
from zoo.training.batches import in_units
from zoo.training.exported import image_inputs
from zoo.training.image_network import ImageNetwork
from zoo.training.networks import Network
from zoo.training.sequence_network import SequenceNetwork
from zoo.training.windows import Windows

# Takes the network, and then the graph's inputs by name. Gives its outputs by name.
Work = Callable[..., dict[str, Tensor]]
CPU = torch.device("cpu")


def graph_of(fitted: Network, x: Features) -> bytes:
    """From a batch of its input to its columns. `x` is an example of several rows."""
    is_image_only = isinstance(fitted, ImageNetwork) and not (fitted.embedding or fitted.names)
    if fitted.classes or not fitted.learns_together or is_image_only != (x.pictures is not None):
        raise ZooError(f"this {type(fitted).__name__} cannot be exported")
    network = fitted.network_on(CPU)
    if isinstance(fitted, ImageNetwork):
        return _image_graph(fitted, network, x)
    if isinstance(fitted, SequenceNetwork):

        def over_windows(network: nn.Module, **parts: Tensor) -> dict[str, Tensor]:
            return fitted.columns_of(network(Windows(**parts).batch(slice(None), None)))

        sizes = {"values": {0: "row"}, "members": {0: "window"}, "age_hours": {0: "window"}}
        return export(network, over_windows, vars(fitted.inputs(x, CPU)), sizes)

    def over_rows(network: nn.Module, values: Tensor) -> dict[str, Tensor]:
        return fitted.columns_of(network(values))

    values = fitted.inputs(x, CPU).batch(torch.arange(len(x)), None)
    return export(network, over_rows, {"values": values}, {"values": {0: "row"}})


def _image_graph(fitted: ImageNetwork, network: nn.Module, x: Features) -> bytes:
    points_km = view_points(x.images.pixels, x.images.width_km, x.images.magnify)

    def over_turns(
        network: nn.Module, frames: Tensor, mirrored: Tensor, window_km: Tensor
    ) -> dict[str, Tensor]:
        frames, outputs = frames.float(), []
        for turn in fitted.turns:
            angle = torch.full_like(mirrored, turn, dtype=torch.float32)
            views = resampled(frames, points_km / window_km, angle, mirrored)
            outputs.append(network(in_units(views, fitted)))
        return fitted.columns_of(torch.stack(outputs).mean(0))

    inputs = {name: torch.from_numpy(each.copy()) for name, each in image_inputs(x.images).items()}
    sizes = {"frames": {0: "row", 2: "side", 3: "side"}, "mirrored": {0: "row"}}
    return export(network, over_turns, inputs, sizes)


def export(
    network: nn.Module,
    work: Work,
    inputs: Mapping[str, Tensor],
    sizes: Mapping[str, Mapping[int, str]],
) -> bytes:
    """The graph of `work`, without the network's weights. `sizes` names the axes that vary."""
    weights = {
        name: values.contiguous()
        for name, values in network.state_dict().items()
        if values.is_floating_point()
    }

    # The weights go in as inputs, or the exporter would fold them into constants.
    class Traced(nn.Module):
        def forward(self, given: list[Tensor]) -> tuple[Tensor, ...]:
            own = dict(zip(weights, given[len(inputs) :], strict=True))

            def with_weights(batch: Tensor) -> Any:
                return torch.func.functional_call(network, own, batch)

            return tuple(work(with_weights, **dict(zip(inputs, given, strict=False))).values())

    names = [*inputs, *weights]
    with torch.no_grad():
        program = torch.onnx.export(
            Traced().eval(),
            ([*inputs.values(), *weights.values()],),
            input_names=names,
            output_names=list(work(network, **inputs)),
            dynamic_shapes=([sizes.get(name) for name in names],),
            verbose=False,
        )
    assert program
    return _weightless(program.model_proto, weights)


def _weightless(model: onnx.ModelProto, weights: Mapping[str, Tensor]) -> bytes:
    """With those inputs as external tensors, and without the exporter's notes of source files."""
    graph = model.graph
    for each in [each for each in graph.input if each.name in weights]:
        graph.input.remove(each)
    for name, values in weights.items():
        tensor = graph.initializer.add(name=name, dims=values.shape)
        tensor.data_type, tensor.data_location = tensor.FLOAT, tensor.EXTERNAL
        tensor.external_data.add(key="location", value="weights")
    del graph.value_info[:]
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    return bytes(model.SerializeToString())
