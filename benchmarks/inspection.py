"""The centre finder and the inspector: python benchmarks/inspection.py [SPLIT [MODEL...]]"""

import logging
import sys
from dataclasses import replace

import numpy as np
from common import SHARED, heading, row
from spoiling import WAYS, to_kelvin, to_picture

import zoo
from zoo.dataset.splits import assign_splits
from zoo.imagery.frames import STEPS_PER_KELVIN
from zoo.loading.centring import inspected, refined

SPLIT, *MODELS = sys.argv[1:] or ["test", "hurricane", "adt"]
CATALOGUE = zoo.Registry().catalogue
STRONG_KT, SPOILED_FRAMES = 85, 40
logging.disable()


def held_out(name):
    data = assign_splits(zoo.load_data(SHARED / "data" / name))
    return data.take(np.flatnonzero(data.in_split(SPLIT)))


def redrawn(data, kelvin):
    packed = (np.nan_to_num(kelvin[:, None]) * STEPS_PER_KELVIN).astype(np.uint16)
    return replace(data, frames=zoo.Frames.in_memory(packed, ("ir",), data.frames.grid))


def centres(data):
    heading("First guess", "Mean error (km)", "Below 64 kt", f"From {STRONG_KT} kt")
    turn, grid = np.random.default_rng(0).uniform(0, 2 * np.pi, len(data)), data.frames.grid
    for km in (0, 50, 150):
        frames = data.frames.centred_on(km * np.sin(turn), km * np.cos(turn))
        guessed = replace(data, frames=frames, table=data.table.assign(centre="typed"))
        found = inspected(refined(guessed, ["typed"], CATALOGUE), CATALOGUE)[0]
        error = np.hypot(*found.frames.shifts.T) * grid.km_per_pixel
        groups = (data.winds > 0, data.winds < 64, data.winds >= STRONG_KT)
        row(f"{km} km off", *(float(error[rows].mean()) for rows in groups))


def real_frames(corpora):
    heading("Real frames", "Count", "Refused (%)", "Recentred (%)")
    for name, data in corpora.items():
        checked, moves = inspected(data, CATALOGUE)
        refused = checked.table["reason"] != ""
        row(name, len(data), 100 * refused.mean(), 100 * (moves != "").mean())


def spoiled_frames(data):
    """Each picture stands alone, and is compared with the same model's reading of it unspoiled."""
    lat, lon = data.column("lat"), data.column("lon")
    strong = np.flatnonzero((data.winds >= STRONG_KT) & ~zoo.land.is_land(lat, lon))
    data = data.take(strong[np.linspace(0, len(strong) - 1, SPOILED_FRAMES).astype(int)])
    data = replace(data, table=data.table.assign(storm_id=[f"{n:03}" for n in range(len(data))]))
    pictures, random = [to_picture(each) for each in data.frames.kelvin()], np.random.default_rng(0)
    models = [zoo.load_model(name) for name in MODELS]
    sound = [zoo.estimate(model, data)["estimate_kt"] for model in models]
    labels = [f"{name}{how}: over 15 kt off (%)" for name in MODELS for how in (" unchecked", "")]
    heading("Damage", "Refused (%)", *labels)
    shares = []
    for name, spoil in WAYS.items():
        spoiled = redrawn(data, np.stack([to_kelvin(spoil(each, random)) for each in pictures]))
        own = [(inspected(spoiled, CATALOGUE)[0].table["reason"] != "").mean()]
        for model, right in zip(models, sound, strict=True):
            for inspect in (False, True):
                wind = zoo.estimate(model, spoiled, inspect=inspect)["estimate_kt"]
                own.append(((wind - right).abs() > 15).mean())
        shares.append(100 * np.array(own))
        row(name, *shares[-1])
    row("all", *np.mean(shares, axis=0))


if __name__ == "__main__":
    wpac = held_out("wpac")
    centres(wpac)
    real_frames({"wpac": wpac, "nasa": held_out("nasa")})
    spoiled_frames(wpac)
