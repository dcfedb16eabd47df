"""Differences between conditions, phases or roles, with the group as the unit."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from pipeline.base.errors import notice

FEWEST_GROUPS = 3  # on each side
_MOST_VALUES = 12
_OF_PEOPLE = ("word_share", "turn_share", "received_share", "answered_share", "taken_up_share")
_OF_GROUPS = ("everyone_share", "reciprocity", "centralisation", "answered_share", "taken_up_share")
_COLUMNS = (
    *("variable", "first", "second", "measure", "first_groups", "second_groups"),
    *("first_mean", "second_mean", "difference", "low", "high"),
)


def contrasts_of(
    people: pd.DataFrame, groups: pd.DataFrame, levels: Mapping[str, str], unit: str
) -> pd.DataFrame:
    """`levels` has the variables to contrast. `unit` is the column that names a group."""
    rows: list[tuple] = []
    for variable, level in levels.items():
        table, measures = (people, _OF_PEOPLE) if level == "person" else (groups, _OF_GROUPS)
        values = table[variable].dropna().unique()
        if not 2 <= len(values) <= _MOST_VALUES:
            notice(f"{variable} has {len(values)} value(s). A contrast needs 2 to {_MOST_VALUES}.")
            continue
        for measure in measures:
            rows += _contrasts(table.dropna(subset=measure), variable, list(values), measure, unit)
    table = pd.DataFrame(rows, columns=_COLUMNS)
    for variable in table.loc[table["low"].isna(), "variable"].unique():
        notice(
            f"{variable}: too few groups for some contrasts, which are left empty. "
            f"Each side needs {FEWEST_GROUPS}."
        )
    return table


def _contrasts(
    table: pd.DataFrame, variable: str, values: list[str], measure: str, unit: str
) -> Iterator[tuple]:
    # The model's doubt about each value, as a variance, from its 95% interval.
    width = table.get(f"{measure}_high", 0) - table.get(f"{measure}_low", 0)
    cells = table.assign(_doubt=(width / 3.92) ** 2).groupby([variable, unit])
    means, doubts = cells[measure].mean(), cells["_doubt"].mean() / cells.size()
    present = [value for value in values if value in means.index.get_level_values(0)]
    for first, second in combinations(present, 2):
        one, other = means[first], means[second]
        found = (np.nan,) * 3
        if min(len(one), len(other)) >= FEWEST_GROUPS:
            doubt = doubts[first].mean() / len(one) + doubts[second].mean() / len(other)
            found = _difference(one, other, doubt)
        sides = len(one), len(other), one.mean(), other.mean()
        yield variable, first, second, measure, *sides, *found


def _difference(one: pd.Series, other: pd.Series, doubt: float) -> tuple[float, float, float]:
    """The second less the first, with Student's 95% interval, widened by the model's `doubt`.

    Groups may be on both sides, as with phases (a paired test), on one (Welch's), or some of each.
    """
    sizes = np.array([len(one), len(other)])
    parts = np.array([one.var(), other.var()]) / sizes
    both = len(one.index.intersection(other.index))
    variance, freedom = parts.sum(), sizes.min() - 1.0
    if both > 1:
        variance -= 2 * both * one.cov(other) / sizes.prod()
    elif variance > 0:
        freedom = variance**2 / (parts**2 / (sizes - 1)).sum()
    margin = np.hypot(stdtrit(freedom, 0.975) * np.sqrt(max(variance, 0)), 1.96 * np.sqrt(doubt))
    difference = other.mean() - one.mean()
    return difference, difference - margin, difference + margin
