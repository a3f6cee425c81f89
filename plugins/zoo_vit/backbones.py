"""Builds timm backbones. Only training fetches weights; a fitted model loads with no network."""

import functools
import hashlib
from pathlib import Path
from typing import Any

import huggingface_hub
import timm
import torch
from torch import nn

import zoo
from zoo_vit import TimmParams, VitParams

TRANSFORMERS = ("vit", "deit", "swin", "beit", "eva")  # these are built for one input size
# A saved model's parameters must not be able to make timm open a file.
FORBIDDEN_OPTIONS = ("checkpoint_path", "pretrained_cfg", "pretrained_cfg_overlay")


class Timm(TimmParams, zoo.ImageNetwork):
    def fingerprint(self, device: str) -> object:
        self._check()
        checksum = _checksum(self._pretrained_file()) if self.pretrained else None
        return [super().fingerprint(device), checksum]

    def network(self, inputs: int, outputs: int) -> nn.Module:
        self._check()
        options = self._size_options() | self.options | {"in_chans": inputs, "num_classes": outputs}
        options["pretrained"] = False
        if self.pretrained and self.weights is None:
            model = self._pretrained(options | {"in_chans": inputs // self.moments})
            if self.moments > 1:
                model = _widened(model, self._create(options))
        else:
            model = self._create(options)
        if self.depth:
            self._shorten(model, outputs)
        for weight in model.get_classifier().parameters():  # start from the mean wind
            nn.init.zeros_(weight)
        network: nn.Module = model
        return network

    def _create(self, options: dict[str, Any]) -> Any:
        try:
            return timm.create_model(self.backbone, **options)
        except TypeError as error:
            raise zoo.ZooError(f"options for {self.backbone}: {error}") from error

    def _pretrained(self, options: dict[str, Any]) -> Any:
        file = self._pretrained_file()
        with torch.random.fork_rng(devices=[]):
            untrained = self._create(options)
        try:
            source = {"state_dict": timm.models.load_state_dict(str(file), weights_only=True)}
            model = self._create(options | {"pretrained": True, "pretrained_cfg_overlay": source})
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise zoo.ZooError(f"{file} holds no weights of {self.backbone}: {cause}") from error
        if self.weights_file and (lacking := _left_random(model, untrained)):
            raise zoo.ZooError(f"{file} is not for {self.backbone}: it lacks {lacking[0]}")
        return model

    def _pretrained_file(self) -> Path:
        if not self.weights_file:
            return _published_file(self.backbone)
        file = Path(self.weights_file).expanduser()
        if not file.is_file():
            raise zoo.ZooError(f"weights_file: no such file: {file}")
        return file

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
        if forbidden := [name for name in FORBIDDEN_OPTIONS if name in self.options]:
            raise zoo.ZooError(f"the option '{forbidden[0]}' is not allowed; see weights_file")
        if self.weights_file and not self.pretrained:
            raise zoo.ZooError("weights_file would go unused, because pretrained is false")


class Vit(VitParams, Timm):
    def _size_options(self) -> dict[str, Any]:
        return {"img_size": self.pixels, "patch_size": self.patch}


def _widened(model: Any, wider: Any) -> Any:
    """Gives `wider` the weights of `model`, and zeros for its further channels.

    It then starts as a network of the present frame. timm would treat the frames as colours.
    """
    weights = model.state_dict()
    for name, wide in wider.state_dict().items():
        if wide.shape != weights[name].shape:
            own, weights[name] = weights[name], torch.zeros_like(wide)
            weights[name][tuple(map(slice, own.shape))] = own
    wider.load_state_dict(weights)
    return wider


def _left_random(model: Any, untrained: Any) -> list[str]:
    """Layers that still equal those of a model from the same seed: timm skips what a file lacks."""
    head = {id(weight) for weight in model.get_classifier().parameters()}
    before = dict(untrained.named_parameters())
    return [
        name
        for name, weight in model.named_parameters()
        if id(weight) not in head and weight.min() < weight.max() and weight.equal(before[name])
    ]


def _published_file(backbone: str) -> Path:
    try:
        repository = timm.models.get_pretrained_cfg(backbone).hf_hub_id
        file = huggingface_hub.try_to_load_from_cache(repository, "model.safetensors")
        if not isinstance(file, str):
            file = huggingface_hub.hf_hub_download(repository, "model.safetensors")
    except Exception as error:
        raise zoo.ZooError(
            f"the pretrained weights of {backbone} cannot be fetched from huggingface.co"
            f" ({type(error).__name__}). Name a copy of its model.safetensors with --set"
            " weights_file=FILE, or train from random weights with --set pretrained=false"
        ) from error
    return Path(file)


def _checksum(file: Path) -> str:
    status = file.stat()
    return _sha256(file.resolve(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@functools.cache
def _sha256(file: Path, version: tuple[int, ...]) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
