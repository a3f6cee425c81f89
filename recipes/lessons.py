"""Batches for the soundness network: sound views, empty scenes and damaged views."""

import random

import torch
import torch.nn.functional as F
from damage import DAMAGE
from fields import axes, blurred, chance, distance, field, normal, rough_field, uniform
from guesses import FARTHEST_STORM_KM, Guesses

from zoo.imagery.degrading import degraded
from zoo_inspector.causes import CAUSES
from zoo_inspector.cells import KM_PER_PIXEL, PIXELS

NEAREST_EMPTY_KM, FARTHEST_EMPTY_KM = 450, 900
EXACT_SHARE = 0.4
# Views of each sort in a batch, besides those of the rows that the trainer asks for.
FROM_WIDE, MISSCALED, DRAWN, BLANK = 7, 3, 2, 2
DAMAGED_EACH, BATCHES_AT_ONCE = 1, 8
WAYS = [(CAUSES.index(cause), way) for cause, ways in DAMAGE.items() for way in ways]
UNKNOWN = -100  # which the loss skips


class Lessons(Guesses):
    pixels, flipped_share = PIXELS, 0.1

    def __init__(self, frames, repeats, wide, device):
        """`wide` frames reach far enough from their storms to show none."""
        super().__init__(frames, repeats, device)
        self.wide, self.damaged = self.prepared(wide).to(device), []

    def batch(self, rows, generator):
        """Views, their causes, and kilometres (right, down) to the centre, or NaN."""
        if not self.damaged:  # many at once, since each way takes dozens of small kernels
            order = torch.randperm(BATCHES_AT_ONCE * DAMAGED_EACH * len(WAYS), device=rows.device)
            shares = (each[order].chunk(BATCHES_AT_ONCE) for each in self._damaged(generator))
            self.damaged = list(zip(*shares, strict=True))
        parts = [
            self._storms(self.frames[self.order[rows]], generator),
            self._from_wide(generator),
            self._misscaled(generator),
            self.damaged.pop(),
        ]
        blank = parts[0][0].new_zeros(DRAWN + BLANK, 1, PIXELS, PIXELS)
        parts.append(self._drawn(blank[:DRAWN]))
        parts.append(_without_centre(_no_storm(blank[DRAWN:]), CAUSES.index("no storm")))
        views, causes, centres = (torch.cat(each) for each in zip(*parts, strict=True))
        return _with_gaps(views.clamp(150, 340)), causes, centres

    def _storms(self, frames, generator, errors=None):
        errors = self.errors(len(frames)) if errors is None else errors
        centres = (errors / KM_PER_PIXEL).round() * KM_PER_PIXEL
        views = self.cut(frames, centres, EXACT_SHARE)
        centres[centres.norm(dim=1) > FARTHEST_STORM_KM] = torch.nan
        causes = torch.where(centres[:, 0].isnan(), UNKNOWN, 0)
        return _varied(views, generator), causes, centres

    def _from_wide(self, generator):
        frames = self.wide[torch.randint(len(self.wide), (FROM_WIDE,), device=self.wide.device)]
        km = FARTHEST_EMPTY_KM * torch.rand(FROM_WIDE, 1, device=frames.device)
        errors = F.normalize(self.errors(FROM_WIDE)) * km
        views, causes, centres = self._storms(frames, generator, errors)
        causes[km[:, 0] > NEAREST_EMPTY_KM] = CAUSES.index("no storm")
        # Their errors are spread otherwise, so they do not teach the centre.
        return views, causes, centres * torch.nan

    def _some_frames(self, count):
        return self.frames[self.order[torch.randint(len(self), (count,), device=self.order.device)]]

    def _misscaled(self, generator):
        """Too large or too small, along one axis or both."""
        draws = torch.rand(MISSCALED, 3, device=self.order.device)
        zoom = ((0.55 + 0.7 * draws[:, :1]) * (draws[:, 1:2] - 0.5).sign()).exp()
        zoom = zoom ** torch.stack([draws[:, 2] < 0.8, draws[:, 2] > 0.2], dim=1)
        frames, centres = self._some_frames(MISSCALED), self.errors(MISSCALED)
        views = self.cut(frames, centres, EXACT_SHARE, zoom[:, None])
        return _without_centre(_varied(views, generator), CAUSES.index("distorted"))

    def _damaged(self, generator):
        each = BATCHES_AT_ONCE * DAMAGED_EACH
        errors = self.errors(each * len(WAYS))
        errors[::2] /= 8  # so that marks near the middle often hit an eye
        views = self._storms(self._some_frames(len(errors)), generator, errors)[0]
        parts, causes = [], []
        for (cause, way), sound in zip(WAYS, views.nan_to_num(280).split(each), strict=True):
            parts += [way(half) for half in sound.chunk(2)]
            causes += [cause] * each
        spoiled = torch.cat(parts)
        spoiled = spoiled.lerp(blurred(spoiled, 0.6), uniform(spoiled, -1, 1).clamp(min=0))
        spoiled = spoiled.masked_fill(views.isnan(), torch.nan)
        causes = torch.tensor(causes, device=views.device)
        return _without_centre(
            spoiled, torch.where(_matters(views, spoiled, causes), causes, UNKNOWN)
        )

    def _drawn(self, blank):
        centres = self.errors(len(blank)).clamp(-200, 200)
        reach = (self.places - centres[:, None, None]).norm(dim=-1)[:, None]
        causes = torch.zeros(len(blank), dtype=torch.long, device=blank.device)
        return _textbook_storm(reach), causes, centres


def _without_centre(views, causes):
    causes = causes + torch.zeros(len(views), dtype=torch.long, device=views.device)
    return views, causes, views.new_full((len(views), 2), torch.nan)


def _varied(views, generator):
    """As sound pictures differ between satellites, archives and surfaces."""
    known = views.nan_to_num(280)
    smooth = blurred(known, 0.9)  # our corpora have JPEG's grain, which other archives lack
    grain = uniform(known, -1.5, 2).clamp(min=0)
    known = known - (known - smooth).clamp(-grain, grain)
    known = known + (known - smooth) * uniform(known, -1, 0.6).clamp(min=0)
    known = torch.where(chance(known, 0.4), _subsampled(known), known)
    other = degraded((known - 250) * 100, KM_PER_PIXEL, 1, generator) / 100 + 250
    known = torch.where(chance(known, 0.5), other, known)
    known = known.lerp(blurred(known, 1.1), uniform(known, -6, 1).clamp(min=0))
    surface = torch.sigmoid((known - 283) / 4) * (field(known, 5) > uniform(known, -1, 3))
    known = known + normal(known, 1.7) + surface * (normal(known, 6) + 3)
    step = uniform(known, 0.3, 1.3)
    known = torch.where(chance(known, 0.3), (known / step).round() * step, known)
    return known.masked_fill(views.isnan(), torch.nan)


def _subsampled(views):
    """As long archives are made: one pixel of every few, put on a grid by nearest neighbour."""
    for fewest, most in ((70, 125), (95, 125)):
        size = random.randint(fewest, most), random.randint(fewest, most)
        views = F.interpolate(views, size, mode="nearest-exact")
    return F.interpolate(views, PIXELS, mode="bilinear")


def _with_gaps(views):
    """Edges and holes, so that where a picture ends tells nothing of its centre or soundness."""
    along, across = axes(views, turned=True)
    half = uniform(views, 235, 560)
    along, across = along - normal(views, 50), across - normal(views, 50)
    cropped = (torch.maximum(along.abs(), across.abs()) > half) & chance(views, 0.25)
    cut = (along > uniform(views, 170, 450)) & chance(views, 0.15)
    band = ((across - normal(views, 250)).abs() < uniform(views, 5, 50)) & (across.abs() > 120)
    band &= along % uniform(views, 60, 400) < uniform(views, 30, 500)
    return views.masked_fill(cropped | cut | (band & chance(views, 0.08)), torch.nan)


def _matters(sound, spoiled, causes):
    """Damage that changes little near the storm is neither held against a view nor for it."""
    change = (spoiled - sound).abs().masked_fill(distance(sound) > 250, torch.nan).flatten(1)
    least = torch.where(causes == CAUSES.index("calibration"), 6, 1.5)
    return (change.nanmean(dim=1) > least) | ((change > 18).sum(dim=1) >= 12)


def _textbook_storm(reach):
    """A round overcast with or without an eye, as people draw one to try a method out."""
    sea, cloud = uniform(reach, 280, 303), uniform(reach, 185, 240)

    def disc(radius):
        edge = torch.sigmoid((radius - reach) / (radius * uniform(reach, -5, -1).exp()))
        return torch.where(chance(reach, 0.3), (-((reach / radius) ** 2)).exp(), edge)

    kelvin = sea.lerp(cloud, disc(uniform(reach, 70, 380)))
    eye = disc(uniform(reach, 8, 50)) * chance(reach, 0.7)
    kelvin = kelvin.lerp(uniform(reach, 235, 300), eye)
    return kelvin + torch.randn_like(reach) * uniform(reach, -2, 2.5).clamp(min=0)


def _no_storm(blank):
    """Clear sea, a straight band of cloud, or cloud with no order."""
    across = axes(blank, turned=True)[0] - normal(blank, 120)
    band = (-((across / uniform(blank, 40, 250)) ** 2)).exp() * chance(blank, 0.5)
    clutter = torch.sigmoid(2 * rough_field(blank) - 1) * chance(blank, 0.4)
    texture = field(blank, random.randint(15, PIXELS)) * uniform(blank, -1, 2).exp()
    slope = across * normal(blank, 0.05) * chance(blank, 0.3)
    cloud = torch.maximum(band, clutter) * uniform(blank, 30, 100)
    return uniform(blank, 280, 302) - cloud + texture + slope
