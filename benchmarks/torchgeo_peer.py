"""torchgeo on the NASA corpus, as it comes and as a careful user would set it up."""

import os
import sys
import time

import timm
import torch
from common import SHARED
from torch.utils.data import DataLoader, Subset
from torchgeo.datasets import TropicalCyclone
from torchvision.transforms import v2

BATCH, PIXELS, EPOCHS = 64, 112, 8
# Without these instructions a careful user trains in float32.
BFLOAT16 = torch.cpu._is_avx512_bf16_supported() and not os.environ.get("ONEDNN_MAX_CPU_ISA")


def dataset(split="train"):
    return TropicalCyclone(str(SHARED / "data/nasa"), split)


def careful_view(sample):
    """The central two thirds at 112 px, in one channel."""
    image = v2.functional.center_crop(sample["image"][:1], 2 * PIXELS)
    image = torch.nn.functional.avg_pool2d(image, 2) / 64 - 1.5
    return {"image": image, "label": (sample["label"] - 50) / 25}


def careful(split):
    data = dataset(split)
    data.transforms = careful_view
    return data


def train(network, loader, epochs, is_careful):
    """Returns images a second."""
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, epochs * len(loader))
    rotate, start = v2.RandomRotation(180), time.perf_counter()
    for batch in (batch for _ in range(epochs) for batch in loader):
        images = batch["image"]
        if is_careful:
            images = torch.stack([rotate(each) for each in images]).to(
                memory_format=torch.channels_last
            )
        with torch.autocast("cpu", torch.bfloat16, enabled=is_careful and BFLOAT16):
            outputs = network(images)
        loss = torch.nn.functional.mse_loss(outputs[:, 0].float(), batch["label"])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return epochs * len(loader) * BATCH / (time.perf_counter() - start)


def resnet(channels):
    return timm.create_model("resnet18.a1_in1k", pretrained=True, in_chans=channels, num_classes=1)


def whole_study():
    """Prints the careful set-up's test RMSE and training speed."""
    torch.manual_seed(0)
    network = resnet(1).to(memory_format=torch.channels_last)
    speed = train(network, DataLoader(careful("train"), BATCH, True, drop_last=True), EPOCHS, True)
    network.eval()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=BFLOAT16):
        errors = [
            network(b["image"])[:, 0] - b["label"] for b in DataLoader(careful("test"), BATCH)
        ]
    print(25 * torch.cat(errors).square().mean().sqrt().item(), speed)


def speeds():
    """Prints the images a second of its loader, and of training as it comes at our input size."""
    start, data = time.perf_counter(), dataset()
    count = sum(
        len(batch["label"]) for batch in DataLoader(Subset(data, range(1280)), BATCH, num_workers=2)
    )
    loading = count / (time.perf_counter() - start)
    data.transforms = lambda sample: (
        sample | {"image": v2.functional.resize(sample["image"], PIXELS) / 255}
    )
    print(
        loading,
        train(resnet(3), DataLoader(Subset(data, range(12 * BATCH)), BATCH, True), 1, False),
    )


if __name__ == "__main__":
    {"study": whole_study, "speeds": speeds}[sys.argv[1]]()
