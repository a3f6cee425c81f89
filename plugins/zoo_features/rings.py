"""Statistics of concentric rings. None depends on direction, so hemispheres need no mirroring."""

import itertools

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_features import RingsParams

BEARINGS, CIRCLES = 48, 3  # samples of one ring
COLD_KELVIN = (200, 215, 235)


class Rings(RingsParams):
    frame_by_frame = True

    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        frames = inputs.centred(data.pictures(self.channel))
        rows, columns = self._sample_points(frames.grid)
        parts = zoo.in_threads(
            lambda batch: self._statistics(batch.at(rows, columns, self.channel)), frames.batches()
        )
        prefix = "" if self.channel == "ir" else f"{self.channel}_"
        return pd.DataFrame({prefix + n: np.concatenate([p[n] for p in parts]) for n in parts[0]})

    def _sample_points(self, grid: zoo.Grid) -> tuple[Array, Array]:
        """Pixel indices as (ring, circle, bearing)."""
        shares = (np.arange(CIRCLES) + 0.5) / CIRCLES
        radii = np.array([a + (b - a) * shares for a, b in itertools.pairwise(self.edges_km)])
        if radii.max() > grid.pixels * grid.km_per_pixel / 2:
            raise zoo.ZooError(f"rings to {self.edges_km[-1]} km do not fit in the data's grid")
        angle = 2 * np.pi * (np.arange(BEARINGS) + 0.5) / BEARINGS
        reach = radii[..., None] / grid.km_per_pixel
        rows, columns = (grid.pixels / 2 + reach * part for part in (-np.cos(angle), np.sin(angle)))
        return rows.astype(int), columns.astype(int)

    def _statistics(self, kelvin: Array) -> dict[str, Array]:
        known = ~np.isnan(kelvin)
        with np.errstate(invalid="ignore"):
            mean = np.nansum(kelvin, axis=(2, 3)) / known.sum(axis=(2, 3), dtype=np.float32)
        kelvin = np.where(known, kelvin, mean[..., None, None])
        coldest, warmest = kelvin.min(axis=(2, 3)), kelvin.max(axis=(2, 3))
        waves = np.abs(np.fft.rfft(kelvin.mean(axis=2))) * (2 / BEARINGS)
        by_ring = {"mean": mean, "std": kelvin.std(axis=(2, 3)), "min": coldest, "max": warmest}
        by_ring |= {f"wave{n}": waves[..., n] for n in range(1, self.wavenumbers + 1)}
        outer = np.array(self.edges_km[1:])
        columns = {
            f"ring{km:g}_{name}": values[:, ring]
            for name, values in by_ring.items()
            for ring, km in enumerate(outer)
        }
        # Across rings: what trees would otherwise have to assemble from many splits.
        core, eye = max(int((outer <= 200).sum()), 1), max(int((outer <= 30).sum()), 1)
        centre = warmest[:, :eye].max(axis=1)
        columns |= {
            "eye_contrast": centre - mean[:, :core].min(axis=1),
            "eye_closure": centre - warmest[:, :core].min(axis=1),
            "coldest_ring": mean[:, :core].min(axis=1),
            "coldest_ring_km": outer[mean[:, :core].argmin(axis=1)],
            "closed_ring": warmest[:, :core].min(axis=1),
            "core_std": by_ring["std"][:, :core].mean(axis=1),
            "core_mean": mean[:, :core].mean(axis=1),
            "outer_mean": mean[:, core - 1 :].mean(axis=1),
        }
        radial = np.abs(np.diff(kelvin.reshape(len(kelvin), -1, BEARINGS), axis=1))
        around = np.abs(kelvin - np.roll(kelvin, 1, axis=3)).reshape(len(kelvin), -1, BEARINGS)
        for name, part in (
            ("core", slice(0, core * CIRCLES)),
            ("outer", slice(core * CIRCLES - 2, None)),
        ):
            across, along = radial[:, part].mean(axis=(1, 2)), around[:, part].mean(axis=(1, 2))
            columns |= {f"{name}_roughness": along, f"{name}_banding": across / (along + 0.1)}
        for limit in COLD_KELVIN:
            columns[f"core_below_{limit}"] = (kelvin[:, :core] < limit).mean(axis=(1, 2, 3))
        return columns
