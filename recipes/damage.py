"""Random ways to spoil views, by the cause that the inspector should name.

They are drawn broadly, so that the easiest thing to learn is what a sound picture looks like.
"""

import random

import torch
import torch.nn.functional as F
from fields import (
    PIXELS,
    axes,
    blurred,
    chance,
    distance,
    field,
    filtered,
    normal,
    resampled,
    rough_field,
    signed,
    uniform,
)


def inverted(views):
    return uniform(views, 235, 255) - (views - 245) * uniform(views, 0.8, 1.25)


def _through(views, starts, ends):
    """Each view's own curve, with a straight piece for each equal step from 175 to 310 K."""
    steps = starts.shape[1]
    place = ((views - 175) / 135).clamp(0, 0.9999).flatten(1) * steps
    piece = place.long()
    return starts.gather(1, piece).lerp(ends.gather(1, piece), place - piece).view_as(views)


def enhanced(views):
    steps = random.randint(3, 20)
    starts, ends, is_flat, is_kept = torch.rand(4, len(views), steps, device=views.device)
    ends = torch.where(is_flat < random.random(), starts, ends)
    plain = torch.linspace(0, 1, steps + 1, device=views.device)
    is_kept = is_kept < random.uniform(-0.3, 0.8)
    starts, ends = torch.where(is_kept, plain[:-1], starts), torch.where(is_kept, plain[1:], ends)
    return _through(views, 175 + 135 * starts, 175 + 135 * ends)


def folded(views):
    fold = uniform(views, 200, 275)
    return fold + (views - fold).abs() * signed(views, 0.7, 2)


def posterised(views):
    step, start = uniform(views, 6, 45), uniform(views, 0, 40)
    dither = (torch.rand_like(views) - 0.5) * chance(views, 0.2)
    return ((views - start) / step + dither).round() * step + start


def _onto_a_scale(shares):
    coldest, warmest = uniform(shares, 163, 186), uniform(shares, 297, 330)
    is_narrow = chance(shares, 0.5)
    return torch.where(is_narrow, 180 + 120 * shares, coldest + shares * (warmest - coldest))


def stretched(views):
    cut = random.choice([0, 0, 0.005, 0.02, 0.05])
    ends = views.flatten(1).sort().values[:, [int(cut * PIXELS**2), -1 - int(cut * PIXELS**2)]]
    low, high = ends.T[..., None, None, None]
    return _onto_a_scale(((views - low) / (high - low + 1)).clamp(0, 1))


def equalised(views):
    ranks = views.flatten(1).argsort().argsort().view_as(views)
    return _onto_a_scale(ranks / PIXELS**2)


def shifted(views):
    return (views + signed(views, 8, 30)).clamp(uniform(views, 150, 186), uniform(views, 298, 340))


def amplified(views):
    pivot = uniform(views, 190, 300)
    changed = pivot + (views - pivot) * signed(views, 0.12, 0.7).exp()
    return changed.clamp(uniform(views, 150, 186), uniform(views, 298, 340))


def curved(views):
    steps = torch.randn(len(views), random.randint(2, 6), device=views.device) * 0.7
    knots = 175 + 135 * F.pad(steps.softmax(1).cumsum(1), (1, 0))
    return _through(views, knots[:, :-1], knots[:, 1:])


def gamma(views):
    shares, power = ((views - 178) / 125).clamp(0, 1), signed(views, 0.25, 1).exp()
    return 178 + 125 * torch.where(chance(views, 0.5), shares**power, 1 - (1 - shares) ** power)


def clipped(views):
    at = uniform(views, 205, 260)
    return torch.where(chance(views, 0.5), views.clamp(min=at - 5), views.clamp(max=at + 10))


def shaded(views):
    vignette = normal(views, 25) * (-((distance(views, 60) / uniform(views, 80, 400)) ** 2)).exp()
    return views + vignette + field(views, 3) * uniform(views, 0, 22)


def water_vapour(views):
    ceiling, softness = uniform(views, 230, 262) + 3 * rough_field(views), uniform(views, 4, 16)
    return ceiling - softness * F.softplus((ceiling - views) / softness)


def visible(views):
    relief = views - views.roll((random.choice([-1, 1]), random.randint(-1, 1)), (2, 3))
    bright = torch.sigmoid((uniform(views, 250, 285) - views) / uniform(views, 6, 20))
    return 297 - bright * (uniform(views, 50, 110) + relief.clamp(-15, 15) * uniform(views, 0.5, 3))


def shortwave(views):
    cold = torch.sigmoid((235 - views) / 10)
    sunlit = cold * (uniform(views, 245, 290) - views) * chance(views, 0.6) * 0.85
    return views + sunlit + cold * torch.randn_like(views) * uniform(views, 2, 10)


def _inked(views, where):
    """Thin marks are partly averaged away when a picture is regridded."""
    cover = where.float() * uniform(views, 0.4, 1.6).clamp(max=1)
    if random.random() < 0.5:
        cover = blurred(cover, random.uniform(0.3, 0.8))
    ink = torch.where(chance(views, 0.5), uniform(views, 170, 190), uniform(views, 295, 325))
    return views.lerp(torch.where(chance(views, 0.2), uniform(views, 190, 300), ink), cover)


def coastlines(views):
    height = rough_field(views) if random.random() < 0.5 else field(views, random.randint(3, 6))
    land = (height > height[..., 80:81, 80:81] + normal(views, 0.2)).float()
    size = random.choice([2, 2, 3])
    return _inked(views, F.max_pool2d(land, size, 1, 1)[..., :PIXELS, :PIXELS] != land)


def grid_lines(views):
    along, across = axes(views, turned=True)
    apart, width = uniform(views, 50, 600), uniform(views, 4, 12)
    start = uniform(views, 0, 600) * chance(views, 0.5) + width / 2
    lines = ((along + start) % apart < width) | ((across + start) % apart < width)
    is_dash = (along + across) % 30 < uniform(views, 10, 80)
    return _inked(views, lines & is_dash & (distance(views) < uniform(views, 3, 7).exp()))


def rings(views):
    apart = uniform(views, 20, 200)
    reach = distance(views, 15)
    is_ring = (reach + uniform(views, 0, 50)) % apart < uniform(views, 4, 12)
    return _inked(views, is_ring & (reach < apart * uniform(views, 1, 4)))


def _patch(views):
    along, across = axes(views, turned=True)
    scatter = uniform(views, 0, 130) * chance(views, 0.6)
    width, height = uniform(views, 2.8, 5.8).exp(), uniform(views, 2.8, 5).exp()
    along, across = (along - normal(views, scatter)), (across - normal(views, scatter))
    box = (along.abs() < width) & (across.abs() < height)
    return torch.where(chance(views, 0.3), torch.hypot(along, across) < height, box)


def lettering(views):
    strokes = field(views, random.randint(30, 90)).abs() < uniform(views, 0.1, 0.5)
    return _inked(views, strokes & _patch(views))


def patched(views):
    fill = random.choice(
        [
            lambda: uniform(views, 175, 315).expand_as(views),
            lambda: views.roll(1, 0),
            lambda: views.roll((random.randint(8, 60), random.randint(-60, 60)), (2, 3)),
            lambda: views + signed(views, 15, 60),
            lambda: blurred(views, random.uniform(4, 12)),
            lambda: 245 + 25 * field(views, random.randint(10, PIXELS)),
        ]
    )
    return torch.where(_patch(views), fill(), views)


def blotched(views):
    blots = field(views, random.randint(8, 50), random.choice(["nearest", "bicubic"]))
    return _inked(views, blots > uniform(views, 1, 2.6))


def noisy(views):
    grain = field(views, random.choice([PIXELS, PIXELS, 100, 60, 30]))
    return views + grain * uniform(views, 1.3, 3).exp()


def speckled(views):
    return _inked(views, torch.rand_like(views) < uniform(views, -5.5, -1.5).exp())


def striped(views):
    along = axes(views, turned=True)[1]
    wave = (along / uniform(views, 0.6, 3.5).exp()).sin()
    wave = torch.where(chance(views, 0.5), wave, (wave > uniform(views, 0, 0.9)).float())
    by_line = torch.randn_like(views[..., :1])
    stripes = torch.where(chance(views, 0.6), wave, by_line) * signed(views, 5, 35)
    return views + (stripes.mT if random.random() < 0.4 else stripes)


def compressed(views):
    size = random.choice([4, 5, 8, 8])
    index = torch.arange(size, device=views.device)
    basis = F.normalize(torch.cos(torch.pi * index[:, None] * (index + 0.5) / size), dim=1)
    basis = torch.block_diag(*[basis] * (PIXELS // size))
    step = uniform(views, 3, 18) * size
    return basis.T @ ((basis @ views @ basis.T / step).round() * step) @ basis


def sharpened(views):
    return views + (views - blurred(views, random.uniform(0.8, 6))) * uniform(views, 1.2, 5)


def convolved(views):
    kernel = torch.randn(random.choice([3, 5, 9]), device=views.device)
    kernel = torch.outer(kernel, torch.randn_like(kernel))
    detail = filtered(views, (kernel - kernel.mean()) / kernel.norm())
    return views.lerp(uniform(views, 220, 300), chance(views, 0.4).float()) + 2 * detail


def out_of_focus(views):
    return blurred(views, random.uniform(2.3, 7)) + torch.randn_like(views) * uniform(views, 0, 0.6)


def smeared(views):
    along, across = (each[0, 0, 68:91, 68:91] + 2.54 for each in axes(views, turned=True))
    line = ((along.abs() < random.uniform(20, 60)) & (across.abs() < 4)).float()
    return filtered(views, line / line.sum())


def blocky(views):
    few = F.interpolate(views, random.randint(12, 38), mode=random.choice(["area", "nearest"]))
    return F.interpolate(few, PIXELS, mode=random.choice(["nearest", "bilinear", "bicubic"]))


def eroded(views):
    size, sign = random.choice([5, 7, 9]), normal(views, 1).sign()
    return sign * F.max_pool2d(sign * views, size, 1, size // 2)


def warped(views):
    right, down = axes(views)
    cells = random.randint(5, 20)
    km = uniform(views, 350, 800) / cells
    skew = down * signed(views, 0.8, 2) * chance(views, 0.3)
    return resampled(
        views, right + km * field(views, cells) + skew, down + km * field(views, cells)
    )


def torn(views):
    right, down = axes(views)
    bands = random.choice([2, 3, 6, 20, PIXELS, PIXELS])
    slips = field(views, bands, "nearest")[..., :1].roll(random.randint(-15, 15), 2)
    slipped = resampled(views, right + slips * uniform(views, 3, 5.3).exp(), down)
    return slipped.mT if random.random() < 0.3 else slipped


def shuffled(views):
    right, down = axes(views)
    tiles, km = random.randint(2, 12), uniform(views, 30, 300)
    moves = [km * field(views, tiles, "nearest") for _ in range(2)]
    return resampled(views, right + moves[0], down + moves[1])


def doubled(views):
    other = views.roll((random.randint(5, 30), random.randint(-30, 30)), (2, 3))
    return views.lerp(other.roll(random.randint(0, 1), 0), uniform(views, 0.35, 0.55))


DAMAGE = {
    "inverted": [inverted],
    "enhanced": [enhanced, enhanced, folded, posterised],
    "calibration": [
        *(stretched, stretched, equalised, shifted, shifted, amplified),
        *(curved, gamma, clipped, shaded),
    ],
    "channel": [water_vapour, visible, shortwave],
    "overlay": [coastlines, grid_lines, rings, lettering, patched, patched, blotched],
    "noise": [noisy, speckled, striped, compressed, sharpened, convolved],
    "blur": [out_of_focus, smeared, blocky, eroded],
    "distorted": [warped, torn, shuffled, doubled],
}
