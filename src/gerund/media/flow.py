"""Optical flow between two small grey pictures, with the camera's own movement taken out."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix

SIDE = 56
"""Cells a side. A cell is a quarter of one of the encoder's patches across."""
_LEVELS = 3
_TAPER = np.sqrt(np.outer(np.hanning(SIDE), np.hanning(SIDE))).astype(np.float32)
_FLAT = 0.04  # a slope, in units of the picture's contrast, below which flow is drawn to zero
_FAINT = 0.06  # a change, in the same units, that counts for nothing even in a clean picture


@dataclass(frozen=True, slots=True, eq=False)
class Flow:
    """Speeds are rightwards and downwards, in sides of a square of the picture's area a second."""

    speeds: Matrix
    """(2, SIDE, SIDE): against the background."""
    moving: Matrix
    """(SIDE, SIDE): from 0 where a cell changed no more than grain does, to 1."""
    camera: Matrix
    """(3,): how the background slides, rightwards and downwards, and how it grows."""
    grain: float
    """The usual change of a cell once the camera is steadied, in units of the contrast."""

    @classmethod
    def between(
        cls, earlier: NDArray[Any], later: NDArray[Any], seconds: float, aspect: float = 1.0
    ) -> Self:
        """From two squares of luma, which were `aspect` times as wide as high."""
        before, after = _pyramid(earlier), _pyramid(later)
        camera = _camera(before, after)
        shift = np.zeros((2, *before[0].shape), np.float32)
        steadied = [
            _warped(level, _affine(camera, len(level))) if camera.any() else level
            for level in after
        ]
        change = _blurred(np.abs(steadied[-1] - before[-1]), 1.0)
        grain = float(np.median(change))
        for first, second in zip(before, steadied, strict=True):
            shift = _resized(shift, len(first))
            for _ in range(2):
                shift = _refined(first, second, shift, _FLAT + grain)
        moving = np.clip(change / (_FAINT + 2 * grain) - 1, 0, 1)
        if camera.any():  # What slides out of view has nothing to be compared with.
            places = _cells(SIDE) + SIDE * _affine(camera, SIDE)
            moving *= ((places > 2) & (places < SIDE - 3)).all(axis=0)
        pan = np.array([camera[0, 0], camera[1, 0], (camera[0, 1] + camera[1, 2]) / 2])
        units = np.array([aspect**0.5, aspect**-0.5, 1], np.float32) / seconds
        return cls(shift * units[:2, None, None], moving, pan * units, grain)


def _pyramid(luma: NDArray[Any]) -> list[Matrix]:
    """From coarse to fine. Brightness and contrast are divided out, so night is like day."""
    picture = _resized(luma.astype(np.float32), SIDE)
    picture = (picture - picture.mean()) / (picture.std() + 2)
    return [_resized(picture, SIDE >> level) for level in reversed(range(_LEVELS))]


def _camera(before: list[Matrix], after: list[Matrix]) -> Matrix:
    """(2, 3): the affine shift that most of the picture follows. Zero for a fixed camera."""
    camera = np.zeros((2, 3), np.float32)
    camera[:, 0] = _slide(before[-1], after[-1])
    for first, second in zip(before, after, strict=True):
        basis = _basis(len(first))
        for _ in range(3):
            moved = _warped(second, _affine(camera, len(first)))
            errors = (first - moved).ravel()
            slopes = len(first) * _slopes((first + moved) / 2).reshape(2, 1, -1)
            terms = (slopes * basis).reshape(6, -1)
            # Cauchy weights: what moves on its own is an outlier.
            weighed = terms / (1 + (errors / (1.5 * np.abs(errors).mean() + 0.01)) ** 2) ** 2
            normal = weighed @ terms.T + len(errors) * np.diag([0.01, 0.03, 0.03] * 2)
            camera += np.linalg.solve(normal, weighed @ errors).reshape(2, 3)
    # A person before a bare wall can pull the fit along. Cells vote, so that the wall counts.
    moved = _warped(after[-1], _affine(camera, SIDE))
    gain = _blurred(np.abs(after[-1] - before[-1]) - np.abs(moved - before[-1]), 1.0)
    return camera * (np.mean(gain > 0.01) > np.mean(gain < -0.01) + 0.1)


def _slide(first: Matrix, second: Matrix) -> Matrix:
    """(2,): the shift to the nearest cell, by phase correlation, which follows a quick pan."""
    one, other = np.fft.rfft2(np.stack([first, second]) * _TAPER)
    product = other * one.conj()
    likeness = np.fft.irfft2(product / (np.abs(product) + 1))
    row, column = divmod(int(likeness.argmax()), SIDE)
    return (np.array([column, row]) / SIDE + 0.5) % 1 - 0.5


def _refined(first: Matrix, second: Matrix, shift: Matrix, flat: float) -> Matrix:
    """One step of Lucas and Kanade's method, in Gaussian windows."""
    side = len(first)
    moved = _warped(second, shift)
    dx, dy = _slopes((first + moved) / 2)
    # Solving for the whole shift, not its increment, smooths it at every step.
    dt = first - moved + side * (dx * shift[0] + dy * shift[1])
    xx, xy, yy, xt, yt = _blurred(np.stack([dx * dx, dx * dy, dy * dy, dx * dt, dy * dt]), 1.5)
    # Where there is no texture, the coarser level's answer stands.
    xx, yy = xx + flat**2, yy + flat**2
    xt, yt = xt + flat**2 * side * shift[0], yt + flat**2 * side * shift[1]
    return np.stack([yy * xt - xy * yt, xx * yt - xy * xt]) / (side * (xx * yy - xy * xy))


def _warped(picture: Matrix, shift: Matrix) -> Matrix:
    """The picture, read bilinearly at each cell plus its shift."""
    side = len(picture)
    places = np.clip(_cells(side) + side * shift, 0, side - 1.001)
    whole = np.floor(places)
    x, y = places - whole
    corner, cells = (whole[1] * side + whole[0]).astype(np.intp), picture.ravel()
    upper, lower = cells[corner], cells[corner + side]
    upper += x * (cells[corner + 1] - upper)
    lower += x * (cells[corner + side + 1] - lower)
    return upper + y * (lower - upper)


def _affine(camera: Matrix, side: int) -> Matrix:
    return (camera @ _basis(side)).reshape(2, side, side)


def _slopes(picture: Matrix) -> Matrix:
    difference = _difference(len(picture))
    return np.stack([picture @ difference.T, difference @ picture])


def _blurred(pictures: Matrix, width: float) -> Matrix:
    weights = _gaussian(pictures.shape[-1], pictures.shape[-1], width)
    return weights @ pictures @ weights.T


def _resized(pictures: Matrix, side: int) -> Matrix:
    old = pictures.shape[-1]
    weights = _gaussian(old, side, 0.5 * max(old / side, 1))
    return pictures if old == side else weights @ pictures @ weights.T


@cache
def _gaussian(old: int, new: int, width: float) -> Matrix:
    """(new, old). At these sizes a product of matrices is the quickest filter."""
    distances = ((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old)) / width
    weights = np.exp(-(distances**2) / 2) * (np.abs(distances) < 4)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _difference(side: int) -> Matrix:
    return np.asarray(np.gradient(np.eye(side, dtype=np.float32), axis=0))


@cache
def _cells(side: int) -> Matrix:
    return np.indices((side, side), np.float32)[::-1]


@cache
def _basis(side: int) -> Matrix:
    """(3, cells): 1, and each cell's x and y from the centre."""
    places = (_cells(side).reshape(2, -1) + 0.5) / side - 0.5
    return np.vstack([np.ones((1, side * side), np.float32), places])
