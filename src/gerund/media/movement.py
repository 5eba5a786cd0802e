"""How a stretch of video moves, as one short row of numbers. The library stores these rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gerund.media.flow import SIDE, Flow
from gerund.model.arrays import Matrix
from gerund.model.observations import WHOLE

_FEW_CELLS = 4  # Fewer moving cells than this count for less: they may be a speck.
_CENTRES = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE


class Movement(NamedTuple):
    """The stored columns, in order. Another column, or another meaning, needs a migration.

    Speeds are in picture sides a second, against the background, and are means over what moves.
    """

    area: Matrix
    """The share of the picture that moves."""
    speed: Matrix
    across: Matrix
    """The speed sideways, in either direction."""
    upright: Matrix
    """The speed up or down."""
    right: Matrix
    down: Matrix
    """The net speeds, in which opposite movements cancel."""
    camera: Matrix
    """The speed at which the background slides."""
    pan: Matrix
    tilt: Matrix
    zoom: Matrix
    """Its net speeds rightwards and downwards, and its growth."""
    level: Matrix
    """How far down the picture the moving part's centre is, from 0 to 1."""
    top: Matrix
    """The same for its top."""
    height: Matrix
    width: Matrix
    """Its standard deviations."""
    fastest_drop: Matrix
    fastest_rise: Matrix
    """The greatest net speeds down and up from one look to the next."""
    unevenness: Matrix
    """The standard deviation of the speed over time."""


WIDTH = len(Movement._fields)
_SHAPE = slice(Movement._fields.index("level"), Movement._fields.index("fastest_drop"))
STILL = np.zeros(WIDTH, np.float32)


def measure(flow: Flow | None, box: Sequence[float] = WHOLE) -> Matrix:
    """(WIDTH,): the movement inside a box from one look to the next. None is no change."""
    if flow is None:
        return STILL
    left, top, right, bottom = box
    inside = np.outer(
        (top <= _CENTRES) & (bottom >= _CENTRES), (left <= _CENTRES) & (right >= _CENTRES)
    )
    moving = flow.moving * inside
    cells = float(moving.sum())
    x, y = flow.speeds
    speeds = np.stack([np.hypot(x, y), np.abs(x), np.abs(y), x, y]).reshape(5, -1)
    speeds = speeds @ moving.ravel() / (cells + _FEW_CELLS)
    rows, columns = (moving.sum(axis=axis) / (cells + 1e-9) for axis in (1, 0))
    level, middle = rows @ _CENTRES, columns @ _CENTRES
    shape = (
        level,
        np.interp(0.1, np.cumsum(rows), _CENTRES),
        np.sqrt(rows @ (_CENTRES - level) ** 2),
        np.sqrt(columns @ (_CENTRES - middle) ** 2),
    )
    camera = (np.hypot(*flow.camera[:2]), *flow.camera)
    peaks = (max(speeds[4], 0), max(-speeds[4], 0), 0)
    return np.array([cells / SIDE**2, *speeds, *camera, *shape, *peaks], np.float32)


def describe(steps: Sequence[Matrix]) -> Matrix:
    """(WIDTH,): a stretch's movement, from what `measure` gave for each of its looks."""
    table = np.stack(steps or [STILL])
    each, row = Movement(*table.T), table.mean(axis=0)
    row[_SHAPE] = each.area @ table[:, _SHAPE] / (each.area.sum() + 1e-9)
    row[_SHAPE.stop :] = each.fastest_drop.max(), each.fastest_rise.max(), each.speed.std()
    return row
