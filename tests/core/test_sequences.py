"""Networks over a storm's past rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import zoo
from helpers import MODELS, compose, registry, storms_table, write_table_data
from zoo.training.past_rows import wanted_ages, window_rows

BUNDLED = ["recurrent", "attention"]


def build(name, **params):
    return zoo.Registry().catalogue.get("estimator", name).build(params)


def sequences(columns, storm, hours, earlier=None):
    columns = pd.DataFrame(columns, index=range(len(hours)))
    earlier = pd.DataFrame(earlier, index=columns.index)
    return zoo.Sequences(columns, earlier=earlier, storm=np.array(storm), hours=np.array(hours))


def echoes(seed=0, storms=150):
    """Noise every 6 hours, and winds that only the noise of 12 hours ago explains."""
    noise = np.random.default_rng(seed).normal(size=(storms, 10))
    winds = np.full_like(noise, np.nan)
    winds[:, 2:] = 70 + 15 * noise[:, :-2]
    storm, step = np.indices(noise.shape).reshape(2, -1)
    return sequences({"noise": noise.ravel()}, storm, 6.0 * step), winds.ravel()


@pytest.fixture(scope="module", params=BUNDLED)
def fitted(request):
    model = build(request.param, epochs=12, batch_size=32, width=16, dropout=0, learning_rate=0.02)
    model.fit(*echoes(), zoo.Context())
    return model


def winds_of(model, x):
    return model.predict(x)["estimate_kt"].to_numpy()


def test_the_ages_thin_out():
    assert wanted_ages(6, 72) == [6, 12, 18, 24, 30, 42, 54, 72]


def test_a_window_has_the_nearest_rows_once_and_stays_in_its_storm():
    hours = np.array([0, 1, 6.5, 7, 13, 40, 41, 47])
    timeline = zoo.Timeline(np.array([0, 0, 0, 0, 0, 0, 1, 1]), hours)
    assert window_rows(timeline, [6, 12, 18]).tolist() == [
        [0, 0, 0, 0],
        [1, 1, 1, 1],  # an hour ago is too near to stand for six
        [0, 1, 2, 2],
        [0, 1, 3, 3],
        [0, 1, 3, 4],
        [5, 5, 5, 5],  # 27 hours is beyond its reach
        [6, 6, 6, 6],
        [6, 7, 7, 7],
    ]


def test_it_learns_what_only_the_past_shows(fitted):
    x, y = echoes(seed=1)
    assert np.sqrt(np.nanmean((winds_of(fitted, x) - y) ** 2)) < 4  # the winds' own spread is 15


def test_it_goes_by_hours_at_any_cadence(fitted):
    hours = np.arange(1000) / 6  # every 10 minutes
    x = sequences({"noise": np.sin(hours / 5)}, np.zeros(1000, int), hours)
    dense, usual = winds_of(fitted, x), np.arange(0, 1000, 36)
    np.testing.assert_allclose(dense[usual], winds_of(fitted, x.take(usual)), atol=1e-3)
    np.testing.assert_allclose(dense[72:], 70 + 15 * np.sin((hours[72:] - 12) / 5), atol=6)


def test_a_row_s_estimate_needs_nothing_but_its_recent_past(fitted):
    x, _ = echoes(seed=1, storms=3)
    whole = winds_of(fitted, x)
    assert winds_of(fitted, x.take(np.array([10]))) == pytest.approx(whole[10], abs=1e-3)
    assert winds_of(fitted, x.take(np.arange(10, 15))) == pytest.approx(whole[10:15], abs=1e-3)
    joined = replace(x, storm=np.zeros(30, int), hours=x.hours + 200 * x.storm)
    assert winds_of(fitted, joined) == pytest.approx(whole, abs=1e-3)


class Gru(nn.Module):
    def __init__(self, inputs, outputs, **options):
        super().__init__()
        self.gru, self.outputs = nn.GRU(inputs, outputs, **options), outputs

    def forward(self, steps):
        return self.gru(steps)[0][..., -self.outputs :]


class LatePeek(nn.Linear):
    """Causal until it is trained."""

    def forward(self, steps):
        return super().forward(steps.mean(dim=1, keepdim=True).expand_as(steps))

    def reset_parameters(self):
        nn.init.zeros_(self.weight), nn.init.zeros_(self.bias)


@pytest.mark.parametrize(
    ("module", "fault"),
    [
        (lambda *sizes: Gru(*sizes, batch_first=True, bidirectional=True), "looks ahead"),
        (Gru, "batch_first"),
        (LatePeek, "looks ahead"),
        (lambda *sizes: nn.GRU(*sizes, batch_first=True), r"one tensor, as \(batch, step"),
    ],
)
def test_a_module_that_is_not_causal_is_refused(module, fault):
    class Mine(zoo.SequenceNetwork):
        def network(self, inputs, outputs):
            return module(inputs, outputs)

    with pytest.raises(zoo.ZooError, match=fault):
        Mine(epochs=1).fit(*echoes(storms=20), zoo.Context())


def test_a_smoother_starts_from_the_estimate_that_it_smooths():
    class Idle(zoo.SequenceNetwork):
        def network(self, inputs, outputs):
            return LatePeek(inputs, outputs)

    earlier = {"estimate_kt": [50.0, 90, 120]}
    x, model = sequences({}, [0, 0, 0], [0.0, 6, 12], earlier), Idle(learning_rate=1e-12)
    model.fit(x, np.array([40.0, 45, 60]), zoo.Context())
    assert winds_of(model, x) == pytest.approx([50, 90, 120], abs=1e-3)


def test_it_learns_several_targets_from_cut_pieces(tmp_path):
    """Every record starts at 35 kt, and a model that knew so would say it of any first row."""
    table = storms_table(48)
    table.loc[table.index % 3 == 0, "pressure_hpa"] = np.nan
    text = """
    models:
      past: {use: recurrent, features: {use: columns, names: [signal]}, targets: [wind, pressure],
             loss: gaussian, epochs: 6, batch_size: 32, width: 16}
    """
    zoo.run("past", write_table_data(tmp_path / "data", table), out="out", registry=registry(text))
    late_start = table[table["storm_id"] == "S03"].iloc[10:].assign(signal=100.0)
    rows = zoo.estimate("out/past/model", write_table_data(tmp_path / "late", late_start))
    assert rows["estimate_kt"].tolist() == pytest.approx([98] * 10, abs=9)
    assert rows["mslp_hpa"].tolist() == pytest.approx([951] * 10, abs=7)
    assert rows["sd_kt"].between(2, 15).all()


def test_as_a_smoother_it_beats_what_it_smooths(tmp_path):
    text = MODELS + "strategies: {calm: {smooth: ridge, with: {use: attention, batch_size: 32}}}"
    composer, step = compose("calm", write_table_data(tmp_path, storms_table(48, 40)), text)
    tested = composer.labelled.in_split("test")
    calm, plain = (
        (composer.table(each)["estimate_kt"] - composer.labelled.winds)[tested].std()
        for each in (step, *step.inputs)
    )
    assert calm < 0.9 * plain


@pytest.mark.parametrize("name", ["perceptron", *BUNDLED])
def test_a_missing_value_is_not_taken_for_the_mean(name):
    """The wind is 50 kt whatever the latitude, and 100 kt where there is none."""
    lat = np.tile([10, 20, 30, np.nan], 50)
    x = sequences({"lat": lat, "lon": 5 * lat}, np.arange(200), np.zeros(200))
    model = build(name, epochs=20, batch_size=50, learning_rate=0.02, loss="mse", dropout=0)
    model.fit(x, np.where(np.isnan(lat), 100.0, 50), zoo.Context())
    assert model.missing_together == [[0, 1]]
    assert winds_of(model, x)[:4] == pytest.approx([50, 50, 50, 100], abs=3)


def test_aidt_has_the_paper_s_inputs_alone():
    x = zoo.Features(pd.DataFrame({"lat": [10, np.nan, 30]}))
    assert build("aidt-network").prepare(x, np.array([40.0, 50, 60])) == 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("name", BUNDLED)
def test_fitted_on_a_gpu_it_agrees_on_a_cpu(name):
    (x, y), model = echoes(), build(name, epochs=3)
    model.fit(replace(x, device="cuda"), y, zoo.Context())
    on_gpu, on_cpu = (winds_of(model, replace(x, device=each)) for each in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=0.05)
