"""A row of a results table, beside the paper's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any


@dataclass(frozen=True, slots=True)
class Row:
    method: str
    runs: Sequence[Mapping[str, float]]
    """The figures of each seed or split."""
    paper: Mapping[str, float] | None = None
    setting: Mapping[str, Any] = field(default_factory=dict)
    """What else tells rows apart, such as the encoder and the test set."""
    note: str = ""
    """What stood in for the paper's data."""

    def to_dict(self) -> dict[str, Any]:
        """Each figure's mean under its own name, and its standard deviation under `spread`."""
        figures = {name: [float(run[name]) for run in self.runs] for name in self.runs[0]}
        record = {"method": self.method, **self.setting}
        record |= {name: fmean(values) for name, values in figures.items()}
        record["runs"] = len(self.runs)
        if len(self.runs) > 1:
            record["spread"] = {name: stdev(values) for name, values in figures.items()}
        if self.paper:
            record["paper"] = dict(self.paper)
        if self.note:
            record["note"] = self.note
        return record
