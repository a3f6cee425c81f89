"""Earlier frames as further channels of a view."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import zoo
from helpers import compose
from zoo.testing import sample_data, sample_features
from zoo.training.batches import Views

CPU = torch.device("cpu")


def flat_images(storm, hours, past_hours, channels=("ir",)):
    """Row n is 200 + n kelvin all over, and its water vapour 260 + n; row 1 has none of that."""
    grid, count = zoo.Grid(), len(hours)
    kelvin = np.column_stack([200 + np.arange(count), 260 + np.arange(count)])
    kelvin[1, 1] = 0
    packed = (100 * kelvin[:, :, None, None] * np.ones(grid.radius.shape)).astype(np.uint16)
    frames = zoo.Frames.in_memory(packed, ("ir", "wv"), grid)
    images = zoo.Images(frames, np.zeros(count, bool), 4, 200, channels)
    return images.with_past(zoo.Timeline(np.array(storm), np.array(hours, float)), past_hours)


def shown(images):
    return (images.kelvin()[:, :, 0, 0] - 200).round().tolist()


def test_frames_are_chosen_by_time_and_a_younger_one_stands_in():
    images = flat_images([0, 0, 0, 0, 0, 1, 1], [0, 1, 6, 13, 25, 26, 32], [12, 6])
    assert shown(images) == [
        [0, 0, 0],
        [1, 1, 1],
        [2, 0, 0],
        [3, 2, 1],
        [4, 4, 3],  # nothing lies 4 to 8 hours before it
        [5, 5, 5],  # another storm
        [6, 5, 5],
    ]
    assert shown(images.take(np.array([6, 3]))) == [[6, 5, 5], [3, 2, 1]]


def test_a_past_frame_that_lacks_a_channel_is_passed_over():
    images = flat_images([0] * 4, [0, 6, 12, 18], [6], ("ir", "wv"))
    assert shown(images)[2:] == [[2, 62, 2, 62], [3, 63, 2, 62]]


def test_a_frame_is_held_once_however_many_views_show_it():
    images = flat_images([0] * 4, [0, 6, 12, 18], [6, 12]).take(np.array([3, 2, 3, 3]))
    sampler = images.sampler(CPU)
    assert len(sampler.frames) == 4
    sampler.resident = sampler._read(np.arange(4))  # as on a GPU
    assert (sampler.kelvin(images.mirrored)[:2, :, 0, 0] - 200).round().tolist() == [
        [3, 2, 1],
        [2, 1, 0],
    ]


def test_a_past_frame_is_centred_mirrored_and_turned_as_it_was_when_present():
    data = sample_data().unlabelled().take(np.arange(6))
    data = replace(data, table=data.table.assign(lat=-data.table["lat"].abs()))
    centres = pd.DataFrame({"centre_east_km": 20.0 * np.arange(6), "centre_north_km": 30.0})
    params = {"pixels": 16, "past_hours": [data.cadence_hours]}
    source = zoo.Registry().catalogue.get("features", "image").build(params)
    images = source.compute(data, zoo.Features(centres))
    assert images.mirrored.all()
    views = Views(images, zoo.ImageTraining(shift_km=10, shift_kelvin=2, degrade=1), CPU)
    turned = views.batch(torch.arange(6), None, turn=1)
    assert torch.equal(turned[1:, 1], turned[:-1, 0])
    assert not torch.equal(turned[1, 1], turned[1, 0])
    first = views.batch(torch.zeros(4, dtype=int), torch.Generator().manual_seed(0))
    assert torch.equal(first[:, 0], first[:, 1])  # a stand-in is varied as the frame itself is


def test_a_view_s_identity_covers_its_past():
    near, far = (flat_images([0] * 3, hours, [6]) for hours in ([0, 6, 12], [6, 9, 12]))
    assert not near.identities().iloc[2].equals(far.identities().iloc[2])


def test_a_network_learns_from_records_that_start_anywhere():
    """Otherwise a view with only stand-ins would tell it that the storm is new and weak."""
    text = "models: {m: {use: dcnn, features: {use: image, pixels: 16, past_hours: [6]}}}"
    composer, step = compose("m", "simulated", text)
    composer.check_inputs([step])
    x, y, _ = composer._examples(step, step.folds[0])
    has_no_past = x.images.frames.digests == x.images.past[6].digests
    assert y[has_no_past].mean() == pytest.approx(y.mean(), abs=5)


def test_an_age_that_no_training_row_has_is_refused():
    data, x = sample_data(), sample_features(16)
    timeline = zoo.Timeline(data.storm, data.hours)
    model = zoo.Registry().catalogue.get("estimator", "dcnn").build({"epochs": 1})
    fair, vain = (replace(x, pictures=x.images.with_past(timeline, [age])) for age in (12, 0.5))
    model.fit(fair, data.winds, zoo.Context())
    assert model.input_count == 2
    with pytest.raises(zoo.ZooError, match=r"about 0\.5 hours before"):
        model.fit(vain, data.winds, zoo.Context())
