"""Builds timm backbones. Only training fetches weights; a fitted model loads with no network."""

import functools
import hashlib
from pathlib import Path
from typing import Any

import huggingface_hub
import timm
from torch import nn

import zoo
from zoo_vit import TimmParams, VitParams

TRANSFORMERS = ("vit", "deit", "swin", "beit", "eva")  # these are built for one input size
# A saved model's parameters must not be able to make timm open a file.
FORBIDDEN_OPTIONS = ("checkpoint_path", "pretrained_cfg", "pretrained_cfg_overlay")


class Timm(TimmParams, zoo.ImageNetwork):
    def fingerprint(self, device: str) -> object:
        self._check()
        weights = _weights(self.backbone)[1] if self.pretrained else None
        return [super().fingerprint(device), weights]

    def network(self, inputs: int, outputs: int) -> nn.Module:
        self._check()
        options = self._size_options() | self.options
        if self.pretrained and self.weights is None:
            source = {"file": _weights(self.backbone)[0], "custom_load": False}
            options |= {"pretrained": True, "pretrained_cfg_overlay": source}
        try:
            model = timm.create_model(
                self.backbone, in_chans=inputs, num_classes=outputs, **options
            )
        except TypeError as error:
            raise zoo.ZooError(f"options for {self.backbone}: {error}") from error
        if self.depth:
            self._shorten(model, outputs)
        for weight in model.get_classifier().parameters():  # start from the mean wind
            nn.init.zeros_(weight)
        network: nn.Module = model
        return network

    def _size_options(self) -> dict[str, Any]:
        return {"img_size": self.pixels} if self.backbone.startswith(TRANSFORMERS) else {}

    def _shorten(self, model: Any, outputs: int) -> None:
        if isinstance(model, timm.models.VisionTransformer):
            model.blocks = model.blocks[: self.depth]
        elif isinstance(model, timm.models.ResNet) and self.depth and self.depth <= 4:
            for stage in range(self.depth + 1, 5):
                setattr(model, f"layer{stage}", nn.Identity())
            model.fc = nn.Linear(model.feature_info[self.depth]["num_chs"], outputs)
        else:
            raise zoo.ZooError("depth applies to ViTs, and to the four stages of a ResNet")

    def _check(self) -> None:
        if not timm.is_model(self.backbone):
            raise zoo.ZooError(zoo.unknown("timm backbone", self.backbone, timm.list_models()))
        for name in set(FORBIDDEN_OPTIONS) & self.options.keys():
            raise zoo.ZooError(f"the option '{name}' is not allowed")


class Vit(VitParams, Timm):
    def _size_options(self) -> dict[str, Any]:
        return {"img_size": self.pixels, "patch_size": self.patch}


@functools.cache
def _weights(backbone: str) -> tuple[str, str]:
    """The file of a backbone's published weights, and its checksum."""
    try:
        repository = timm.models.get_pretrained_cfg(backbone).hf_hub_id
        file = huggingface_hub.try_to_load_from_cache(repository, "model.safetensors")
        if not isinstance(file, str):
            file = huggingface_hub.hf_hub_download(repository, "model.safetensors")
    except Exception as error:
        raise zoo.ZooError(
            f"the pretrained weights of {backbone} cannot be fetched from huggingface.co"
            f" ({type(error).__name__}); to train from random weights, set pretrained=false"
        ) from error
    with Path(file).open("rb") as content:
        return file, hashlib.file_digest(content, "sha256").hexdigest()
