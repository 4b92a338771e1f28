"""Finds a page's zones with two fitted networks: one links neighbouring phrases, and one gives each group its kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from layout.boxes import Box, bounding_box, box_array, connected_components, containing_boxes, nearby_groups
from layout.fitted import Array, Network, load_network
from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.result import ElementKind
from layout.zoning import models
from layout.zoning.features import Neighbourhood
from layout.zoning.phrases import Phrases

KINDS: tuple[ElementKind, ...] = (
    "text",
    "heading",
    "list_item",
    "furniture",
    "caption",
    "footnote",
    "picture",
    "table",
)
MIN_PARAGRAPH_WORDS = 10
MAX_INSIDE = 0.7  # of a zone's area, in a larger zone
PICTURE_REACH = 4  # glyph heights between the parts of one picture


class Networks(NamedTuple):
    links: Network
    kinds: Network


def shipped_networks() -> Networks:
    return Networks(*(load_network(models.__name__, name) for name in Networks._fields))


def own_zones(rendered: RenderedPage) -> list[Zone]:
    """Returns a page's paragraphs and pictures. What seems to be a table's is left to the table search."""
    if not (phrases := Phrases(rendered)).words:
        return []
    page, networks = Neighbourhood(phrases, rendered), shipped_networks()
    groups, boxes = linked(page, networks.links)
    kinds = networks.kinds.log_odds(page.group_features(groups, box_array(boxes))).argmax(axis=1)
    zones = [Zone(KINDS[kind], box, is_own=True) for kind, box in zip(kinds.tolist(), boxes, strict=True)]
    labels = [zone.box for zone in zones if zone.kind == "picture"]
    return _outermost([zone for zone in zones if zone.kind not in ("picture", "table")]) + _pictures(labels, rendered)


def _outermost(zones: Sequence[Zone]) -> list[Zone]:
    """Leaves out each zone that lies in a larger one, as a word does whose link to its paragraph was missed."""
    boxes = [zone.box for zone in zones]
    hosts = (
        [boxes[n] for n in own if boxes[n].area > box.area]
        for box, own in zip(boxes, containing_boxes(boxes, boxes), strict=True)
    )
    return [
        zone
        for zone, larger in zip(zones, hosts, strict=True)
        if not any(zone.box.clipped(host).area > MAX_INSIDE * zone.box.area for host in larger)
    ]


def linked(page: Neighbourhood, network: Network) -> tuple[list[list[int]], list[Box]]:
    """Returns the groups of phrases that belong together, and the box of each."""
    is_linked: Array = network.log_odds(page.link_features())[:, 0] > 0
    is_linked &= page.is_stacked | ~_cross_gutters(page, is_linked & page.is_stacked)
    groups = connected_components(len(page.phrases.words), page.a[is_linked], page.b[is_linked])
    return groups, [bounding_box([page.phrases.boxes[n] for n in group]) for group in groups]


def _cross_gutters(page: Neighbourhood, is_linked: Array) -> Array:
    """Returns which pairs have a paragraph on each side. One false link of those would join two columns."""
    counts, words = page.phrases.counts, np.zeros(len(page.phrases.words))
    for group in connected_components(len(counts), page.a[is_linked], page.b[is_linked]):
        words[group] = counts[group].sum() * (len(group) > 1)
    crosses: Array = np.minimum(words[page.a], words[page.b]) >= MIN_PARAGRAPH_WORDS
    return crosses


def _pictures(labels: Sequence[Box], rendered: RenderedPage) -> list[Zone]:
    """Returns a zone for each cluster that has both drawings and pictures' labels."""
    parts, reach = [*labels, *rendered.pictures], PICTURE_REACH * rendered.glyph
    groups = (group for group in nearby_groups(parts, reach, reach) if group[0] < len(labels) <= group[-1])
    return [Zone("picture", bounding_box(parts[n] for n in group), is_own=True) for group in groups]
