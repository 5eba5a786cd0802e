"""The groups of a BORIS ethogram, from its exclusions and its categories."""

from collections import Counter
from collections.abc import Sequence

from gerund.model.actions import words_of
from gerund.readers.table import Row

COLUMNS = {
    "category": ["behavioral category", "behavioural category"],
    "excluded": ["excluded behaviors", "excluded behaviours"],
    "type": ["behavior type", "behaviour type"],
}
NO_CATEGORY = frozenset({"", "not defined"})


def ethogram_groups(rows: Sequence[Row]) -> list[str]:
    """Each row's group: the behaviours that exclude each other, or else those of its category."""
    categories = ["" if x["category"].casefold() in NO_CATEGORY else x["category"] for x in rows]
    linked = _linked_by_exclusion(rows)
    sizes = Counter(linked)
    members: dict[int | str, list[int]] = {}
    for number, link in enumerate(linked):
        members.setdefault(link if sizes[link] > 1 else categories[number], []).append(number)
    groups, taken = [""] * len(rows), Counter[str]()
    for numbers in members.values():
        named = dict.fromkeys(categories[number] for number in numbers if categories[number])
        name = " + ".join(named) or "behaviour" * (len(members) > 1)
        taken[name] += 1
        for number in numbers:
            groups[number] = name if taken[name] == 1 else f"{name} {taken[name]}"
    return groups


def _linked_by_exclusion(rows: Sequence[Row]) -> list[int]:
    """A number for each row, shared by rows that a chain of exclusions joins."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers = {words_of(row["action"]): number for number, row in enumerate(rows)}
    pairs = [(number, number) for number in range(len(rows))] + [
        (number, numbers[words_of(name)])
        for number, row in enumerate(rows)
        # A point event may end states of several groups, which says nothing of those states.
        if "point" not in row["type"].casefold()
        for name in row["excluded"].split(",")
        if words_of(name) in numbers
    ]
    links = coo_array(([1] * len(pairs), tuple(zip(*pairs, strict=True))))
    return connected_components(links, directed=False)[1].tolist()
