"""A concept tree as one self-contained HTML page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from gerund.concepts.discovery import Discovery, Dropped
from gerund.concepts.matching import Match
from gerund.errors import UnreadableFile
from gerund.media.photos import thumbnail_jpeg
from gerund.model.trees import Node
from gerund.system.counts import some
from gerund.system.pages import jpeg_uri, page
from gerund.system.threads import map_in_order

_PHOTOS = 6
_MOST_THUMBNAILS = 2400
_MOST_DROPPED = 300
_MOST_NAMES = 8
_SIZE = 112
_STYLE = """
details, .leaf { border-top: 1px solid var(--line); }
details > details, details > .leaf { margin-left: 1.4rem; }
summary, .leaf { display: flex; align-items: center; gap: .6rem; padding: .35rem 0; }
summary { cursor: pointer; } summary:hover b { color: var(--accent); }
summary::before, .leaf::before { content: "▸"; width: 1rem; flex: none; color: var(--muted); }
details[open] > summary::before { content: "▾"; } .leaf::before { content: ""; }
.label { flex: 1; min-width: 9rem; overflow-wrap: anywhere; } .label .muted { display: block; }
.leaf b { font-weight: 400; }
.strip { display: flex; flex-wrap: wrap; gap: 4px; width: 548px; max-width: 60%; }
.strip span { width: 88px; height: 88px; border-radius: 6px; background: center / cover; }
.added { margin-left: 1.4rem; } mark { color: var(--accent); background: none; }
.dropped { columns: 17rem; padding: 0; list-style: none; }
"""


def tree_page(
    discovery: Discovery, folder: Path, summary: str, matches: Mapping[str, Match]
) -> str:
    """`matches` are by the names of the user's actions."""
    root = discovery.tree
    each = max(1, min(_PHOTOS, _MOST_THUMBNAILS // len(root.leaves)))

    def sample(node: Node) -> tuple[str, ...]:
        """A leaf's most typical photos. A group takes from each of its children in turn."""
        if not node.children:
            return node.images[:each]
        lists = [sample(child) for child in node.children]
        turns = (photos[turn] for turn in range(_PHOTOS) for photos in lists if turn < len(photos))
        return tuple(dict.fromkeys(turns))[:_PHOTOS]

    def thumbnail(photo: str) -> str:
        try:
            return jpeg_uri(thumbnail_jpeg(folder / photo, _SIZE))
        except UnreadableFile:
            return "data:,"

    # A photo is a CSS class, so the page holds it once however many nodes show it.
    added = [x.photos[:each] for match in matches.values() for x in match.parents]
    samples = [*map(sample, root.leaves), *added[: _MOST_THUMBNAILS // each]]
    shown = list(dict.fromkeys(photo for chosen in samples for photo in chosen))
    classes = {photo: f"p{number}" for number, photo in enumerate(shown)}
    photos = "".join(
        f".strip .{name}{{background-image:url({uri})}}"
        for name, uri in zip(classes.values(), map_in_order(thumbnail, shown, 2), strict=True)
    )

    def strip(chosen: Iterable[str]) -> str:
        cells = (
            f'<span class="{classes[photo]}" role="img" title="{escape(photo)}"></span>'
            for photo in chosen
            if photo in classes
        )
        return f'<span class="strip">{"".join(cells)}</span>'

    def branch(node: Node) -> str:
        facts = [f"{len(node.images):,} photos"]
        if node.children:
            facts.append(f"{len(node.leaves)} concepts")
        elif node.visualness is not None:
            facts.append(f"visualness {node.visualness:.2f}")
        if takers := [name for name, match in matches.items() if node.name in match.nodes]:
            facts.append(f"<mark>matched by {_listed(takers)}</mark>")
        row = _label(node.name, " · ".join(facts)) + strip(sample(node))
        if not node.children:
            return f'<div class="leaf">{row}</div>'
        return f"<details><summary>{row}</summary>{''.join(map(branch, node.children))}</details>"

    body = (
        f'<p class="muted">{escape(summary)} Click a group to open it, or see '
        f'<a href="#dropped">what was dropped</a>.</p>'
        f"{''.join(_matches(matches, lambda chosen: strip(chosen[:each])))}"
        f"{''.join(map(branch, root.children))}"
        f'<h2 id="dropped">Dropped concepts</h2>{"".join(_dropped(discovery)) or "<p>None.</p>"}'
    )
    return page("Action concept tree", body, _STYLE + photos)


def _label(name: str, facts: str) -> str:
    return f'<span class="label"><b>{escape(name)}</b><span class="muted">{facts}</span></span>'


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
    return escape("; ".join(names[:_MOST_NAMES])) + more


def _matches(matches: Mapping[str, Match], strip: Callable[[Sequence[str]], str]) -> Iterable[str]:
    if not matches:
        return
    yield (
        "<h2>Your actions</h2><p>Under an action are the parents that it matched. Each adds photos "
        "whose captions do not name the action.</p>"
    )
    for name, match in matches.items():
        facts = f"{len(match.rows):,} photos · {_listed(match.nodes)}"
        yield f'<div class="leaf">{_label(name, facts if match.nodes else "unmatched")}</div>'
        for parent in match.parents:
            facts = (
                f"parent · adds {some(len(parent.photos), 'photo')} from {_listed(parent.concepts)}"
            )
            row = _label(parent.name, facts) + strip(parent.photos)
            yield f'<div class="leaf added">{row}</div>'
    yield "<h2>The tree</h2>"


def _dropped(discovery: Discovery) -> Iterable[str]:
    reasons = {
        "not visual": "A classifier could not tell their photos from others: its average precision "
        f"was under {discovery.threshold:g}, where chance is about 0.2.",
        "rare": f"They are in fewer than {discovery.min_photos} photos.",
        "over the limit": "The tree already held its limit of commoner concepts.",
    }
    for reason, why in reasons.items():
        if dropped := [each for each in discovery.dropped if each.reason == reason]:
            more = f" The commonest {_MOST_DROPPED} follow." * (len(dropped) > _MOST_DROPPED)
            yield (
                f"<h3>{reason.capitalize()}: {len(dropped):,}</h3><p>{why}{more}</p>"
                f'<ul class="dropped">{"".join(map(_item, dropped[:_MOST_DROPPED]))}</ul>'
            )


def _item(dropped: Dropped) -> str:
    score = "" if dropped.visualness is None else f" · {dropped.visualness:.2f}"
    return f'<li>{escape(dropped.name)} <span class="muted">{dropped.photos:,} photos{score}</span>'
