"""Gives a saved model's networks their ONNX graphs, with which it estimates without torch."""

from pathlib import Path

from zoo.base.errors import ZooError
from zoo.compose.manifest import load_model_folder, save_model, stored_reference
from zoo.registry.catalogue import Catalogue
from zoo.training.exporting import graph_of
from zoo.training.networks import Network


def export_model(source: Path, target: Path, catalogue: Catalogue) -> None:
    """Writes a copy with graphs. Loading it proves that they give the torch code's reference."""
    model = load_model_folder(source, catalogue)
    if not (reference := stored_reference(model)):
        raise ZooError(f"{source} has no reference rows, so its graphs could not be checked")
    engine = model.engine(reference.data, catalogue, "cpu")
    graphs = {
        folder: graph_of(fitted, engine.inputs(step)[0])
        for step in model.root.walk()
        for fold, folder in step.fits.items()
        if isinstance(fitted := step.fitted(catalogue, fold), Network)
    }
    save_model(model, target, reference.to_bytes(), graphs)
    load_model_folder(target, catalogue)
