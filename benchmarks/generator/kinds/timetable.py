"""Timetables: stops down the side or across the top, and weeks of lessons or shifts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from benchmarks.generator.draft import Draft
from benchmarks.generator.headers import broken, quiet_style, with_header
from benchmarks.generator.model import Cell, Column, Content, Row, Table
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.surroundings import captioned, page

Clock = Callable[[int], str]


def timetable(draft: Draft) -> Content:
    """Returns a page of one timetable, or of two that each have a title."""
    chance = draft.chance
    if chance.maybe(0.3):
        draft.turn_page()
    form = chance.choice(
        ["{h:02}:{m:02}", "{h}:{m:02}", "{h:02}{m:02}", "{h}.{m:02}", "{t}:{m:02}{p}", "{t}:{m:02} {p}m"]
    )

    def clock(minutes: int) -> str:
        hour = minutes // 60 % 24
        return form.format(h=hour, m=minutes % 60, t=(hour - 1) % 12 + 1, p="ap"[hour // 12])

    make = chance.weighted({_stops_down: 4, _stops_across: 3, _week: 1.5})
    style, count = replace(quiet_style(draft), zebra=chance.maybe(0.35)), chance.randint(1, 2)
    tables = [make(draft, style, clock, chance.randint(5, 30 // count)) for _ in range(count)]
    return page(draft, "timetable", [captioned(draft, table, 0.75 if count == 1 else 1) for table in tables], 0.1)


def _journeys(draft: Draft, clock: Clock, count: int, stops: int) -> list[list[Cell]]:
    """Returns each journey's time at each stop. Some start late, end early, or pass a stop."""
    chance = draft.chance
    legs = list(accumulate(chance.randint(2, 14) for _ in range(stops)))
    start, every = chance.randint(300, 700), chance.choice([10, 15, 20, 30, 60])
    nil, gaps = chance.choice(["", "", "–", "...", "-"]), chance.choice([0, 0.1, 0.3])
    journeys = []
    for n in range(count):
        first, last = (chance.randint(0, stops // 3) * chance.maybe(gaps) for _ in range(2))
        calls = [s == stops // 2 or (first <= s < stops - last and not chance.maybe(gaps / 2)) for s in range(stops)]
        journeys.append(
            [Cell(clock(start + n * every + leg) if call else nil) for leg, call in zip(legs, calls, strict=True)]
        )
    return journeys


def _stops_down(draft: Draft, style: TableStyle, clock: Clock, length: int) -> Table:
    chance, words = draft.chance, draft.words
    count, align = (
        chance.randint(4, max(4, min(18, int((draft.measure - 14) / 4.5)))),
        chance.choice(["center", "right"]),
    )
    has_header, has_marks = chance.maybe(0.8), chance.maybe(0.3)
    days = chance.choice([[""], [""], ["\nMF", "\nSa", "\nSX", ""]])
    columns = [Column("stop", (words["service"],) * has_header, "left")] + [Column("mark", align="center")] * has_marks
    columns += [
        Column(f"time{n}", (f"{chance.randint(10, 4999)}{chance.choice(days)}",) * has_header, align)
        for n in range(count)
    ]
    rows = [
        Row([Cell(words.any("stop"), bold=chance.maybe(0.15)), *[Cell(chance.choice("dda"))] * has_marks, *times])
        for times in zip(*_journeys(draft, clock, count, length), strict=True)
    ]
    return with_header(draft, columns, rows, replace(style, pad_x=min(style.pad_x, 0.5)), False)


def _stops_across(draft: Draft, style: TableStyle, clock: Clock, length: int) -> Table:
    chance, words = draft.chance, draft.words
    count, align = (
        chance.randint(3, max(3, min(11, int(draft.measure / 7.5)))),
        chance.choice(["center", "center", "right"]),
    )
    columns = [Column(f"time{n}", (broken(words.any("stop"), 11),), align) for n in range(count)]
    return with_header(draft, columns, [Row(times) for times in _journeys(draft, clock, length, count)], style, False)


def _week(draft: Draft, style: TableStyle, clock: Clock, length: int) -> Table:
    chance, words = draft.chance, draft.words
    align, gaps, named = chance.choice(["left", "center"]), chance.choice([0, 0.2, 0.4]), chance.maybe(0.5)
    days = words.all("weekdays")[: chance.choice([5, 5, 7])]
    dated = chance.maybe(0.4)
    columns = [Column("time", ("",), "left")]
    columns += [Column(day, (day + f"\n{draft.day(n, short=True).text}" * dated,), align) for n, day in enumerate(days)]
    rows = []
    for start in range(480, 480 + 60 * min(length, 9), 60):
        texts = (words.name() + f"\n{words.any('code')[:6]}" * named for _ in days)
        rows.append(
            Row(
                [
                    Cell(f"{clock(start)} - {clock(start + 50)}"),
                    *(Cell(text * (not chance.maybe(gaps))) for text in texts),
                ]
            )
        )
    return with_header(draft, columns, rows, replace(style, pad_y=max(style.pad_y, 0.2)), False)
