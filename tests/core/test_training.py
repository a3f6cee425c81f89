import os
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import torch
from filelock import FileLock, Timeout
from torch import nn

import zoo
from zoo.imagery.degrading import degraded
from zoo.testing import sample_data, sample_features
from zoo.training.batches import Views

CPU = torch.device("cpu")


def build(name, **params):
    return zoo.Registry().catalogue.get("estimator", name).build(params)


def test_a_view_has_the_asked_scale_and_mirrors_southern_storms():
    images = replace(sample_features(64).images, width_km=64 * 5.08).take(np.array([5, 5]))
    views = replace(images, mirrored=np.array([False, True])).kelvin()[:, 0]
    frame = images.frames.kelvin(margin=96)[0]
    np.testing.assert_allclose(np.nan_to_num(views, nan=250), [frame, frame[::-1]], atol=0.01)


def test_augmentation_is_for_training_only_and_the_paper_s_has_nine_forms():
    images = sample_features(32).images.take(np.full(300, 9))
    views = Views(
        images,
        zoo.ImageTraining(pixel_scale="unit"),
        CPU,
        zoo.Registry().catalogue.declared(zoo.Augmentation)["paper"],
    )
    plain = views.batch(torch.arange(300), None)
    augmented = views.batch(torch.arange(300), torch.Generator().manual_seed(0))
    assert (plain == plain[0]).all()
    assert augmented.abs().max() <= 1
    forms, counts = augmented.flatten(1).round(decimals=2).unique(dim=0, return_counts=True)
    assert (counts > 15).sum() == 7  # the two kinds of noise never repeat
    assert any(torch.allclose(form.view(32, 32), plain[0, 0].flip(1), atol=0.011) for form in forms)


def test_the_best_epoch_is_kept():
    """Validation labels are reversed, so that the more it learns the worse it does."""
    x, y, losses = sample_features(), sample_data().winds, []
    context = zoo.Context(
        validation=(x, 140 - y), log=lambda _, values: losses.append(values["validation_loss"])
    )
    model = build("perceptron", epochs=8, batch_size=16, loss="mse", keep="best")
    model.fit(x, y, context)
    kept = np.mean((model.predict(x)["estimate_kt"] - (140 - y)) ** 2) / y.var()
    assert kept == pytest.approx(min(losses), rel=1e-3)
    assert kept < 0.9 * losses[-1]


def test_down_sampling_balances_the_weak_class():
    @dataclass
    class Bias(zoo.TableNetwork):
        def network(self, inputs, outputs):
            layer = nn.Linear(inputs, outputs)
            nn.init.zeros_(layer.weight.requires_grad_(False))
            return layer

    x = sample_features()
    y = np.where(np.arange(len(x)) % 5, 40.0, 100)
    model = Bias(epochs=60, batch_size=8, learning_rate=0.02, loss="mse", balance_below_kt=64)
    model.fit(x, y, zoo.Context())
    assert model.predict(x)["estimate_kt"][0] == pytest.approx(70, abs=3)


def test_a_loss_that_turns_nan_stops_with_the_cause():
    model = build("perceptron", optimiser="sgd", learning_rate=1e9, loss="mse", batch_size=16)
    with pytest.raises(zoo.ZooError, match=r"NaN or infinite in epoch \d+.*Lower learning_rate"):
        model.fit(sample_features(), sample_data().winds, zoo.Context())


def test_running_out_of_memory_names_the_setting():
    @dataclass
    class Greedy(zoo.TableNetwork):
        def network(self, inputs, outputs):
            return nn.Linear(inputs, 2**50)

    with pytest.raises(zoo.ZooError, match="out of memory: lower batch_size from 64"):
        Greedy().fit(sample_features(), sample_data().winds, zoo.Context())


def test_a_fit_that_wants_the_whole_cpu_holds_its_turn(cold_cache, monkeypatch):
    def look(epoch, values):
        with pytest.raises(Timeout):
            FileLock(cold_cache / "cpu.lock").acquire(timeout=0)
        seen.append(epoch)

    seen = []
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    build("perceptron", epochs=1).fit(sample_features(), sample_data().winds, zoo.Context(log=look))
    assert seen == [1]


def test_two_processes_train_as_one_does():
    x, y, estimates = sample_features(), sample_data().winds, []
    for processes in (1, 2):
        model = build("perceptron", epochs=3, batch_size=32, dropout=0, processes=processes)
        model.fit(x, y, zoo.Context())
        estimates.append(model.predict(x)["estimate_kt"])
    np.testing.assert_allclose(*estimates, atol=0.05)
    assert estimates[0].std() > 1


def test_a_rare_flag_is_not_magnified():
    rows = np.arange(1000)
    x = zoo.Features(pd.DataFrame({"rare": 1.0 * (rows == 0), "common": 1.0 * (rows % 2)}))
    model = build("perceptron")
    model.prepare(x, rows)
    assert model.standardised(x)[0] == pytest.approx([0.999, -1])


def test_float16_halves_the_saved_weights_and_keeps_the_estimates():
    x, y = sample_features(), sample_data().winds
    whole, halved = (build("perceptron", epochs=2, store=each) for each in ("float32", "float16"))
    sizes = []
    for model in (whole, halved):
        model.fit(x, y, zoo.Context())
        sizes.append(sum(each.nbytes for each in model.weights.values()))
    assert sizes[1] / sizes[0] == pytest.approx(0.5, abs=0.02)
    np.testing.assert_allclose(halved.predict(x), whole.predict(x), atol=0.05)


def test_degrading_changes_its_share_of_frames_and_leaves_gaps_missing():
    frames = torch.full((200, 1, 64, 64), -3000.0)
    frames[..., :8] = 0
    changed = degraded(frames, 5.08, 0.5, torch.Generator().manual_seed(0))
    assert torch.equal(changed[100:], frames[100:])
    assert (changed[..., :8] == 0).all()
    line_kelvin = (changed - frames)[:100, 0, :, 16:].mean(dim=2) / 100
    assert line_kelvin.median(dim=1).values.std() == pytest.approx(0.04 * 30, rel=0.3)  # the gain
    assert 2 < (line_kelvin.abs() > 10).any(dim=1).sum() < 20  # bad lines, in a few frames
