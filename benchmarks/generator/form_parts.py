"""The parts of a printed form: grids, numbered lines and captioned boxes."""

from dataclasses import dataclass, replace

from benchmarks.generator import schedules
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Row, Table
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.tables import headed, record

TEXT_KEYS = ("description", "contact", "date", "reference", "article")
FIGURE_KEYS = ("quantity", "rate", "price", "base", "tax", "discount", "paid", "amount", "owed")
LINE_KEYS = ("income_lines", "costs_lines", "assets_lines", "debts_lines")


@dataclass
class Form:
    draft: Draft
    style: TableStyle
    filled: float  # the chance that a space has been filled in
    ink: str  # the classes of what is written in the spaces
    line: int = 0  # the number of the last numbered line

    def grid(self) -> Table:
        """Fully ruled and mostly blank."""
        chance = self.draft.chance
        columns = self._columns(chance.randint(1, 3), chance.randint(2, 6))
        count = chance.randint(2, 9)
        used = chance.randint(1, max(1, count // 2)) if chance.maybe(self.filled) else 0
        rows = self._rows(columns, count, used)
        if chance.maybe(0.35):
            columns.insert(0, Column("position", (self.draft.words["position"],), "center", width="4.5em"))
            marks = chance.choice(["123456789", "ABCDEFGHI"])
            for row, mark in zip(rows, marks, strict=False):
                row.cells.insert(0, Cell(mark))
        if chance.maybe(0.35):
            amounts = [row.cells[-1] for row in rows if row.cells[-1].text]
            total = self.draft.total(amounts) if amounts and columns[-1].key != "rate" else Cell()
            rows.append(Row([Cell(self.draft.words["total"], None, len(columns) - 1, align="right"), total], "total"))
        return self._table(columns, rows, self.style)

    def column_grid(self) -> Table:
        """Ruled between its columns but not its rows, with empty space under the entries."""
        chance = self.draft.chance
        columns, count = self._columns(chance.randint(1, 3), chance.randint(2, 5)), chance.randint(1, 6)
        style = replace(self.style, rules="columns", valign="top", blank_foot=chance.randint(0, 8))
        return self._table(columns, self._rows(columns, count, count), style)

    def labelled_grid(self) -> Table:
        """Ruled boxes, with the labels of their rows outside at the left."""
        chance, words = self.draft.chance, self.draft.words
        columns = self._columns(0, chance.randint(2, 5))
        labels = chance.some(words.all(chance.choice(LINE_KEYS)), 3, 7)
        rows = self._rows(columns, len(labels), len(labels) if chance.maybe(self.filled) else 0)
        for row, label in zip(rows, labels, strict=True):
            row.cells.insert(0, Cell(label))
        align = chance.choice(["left", "left", "right"])
        stub = Column("label", ("",), align, True, f"{chance.randint(28, 45)}%", "outside")
        leaders = chance.choice(["", "", ". "]) if align == "left" else ""
        return self._table([stub, *columns], rows, replace(self.style, leaders=leaders))

    def numbered_lines(self) -> Table:
        """Unruled labels whose leaders run to boxes at the right. Some forms have an inner column of boxes too."""
        draft, chance, words = self.draft, self.draft.chance, self.draft.words
        repeats, tiers, grey = chance.maybe(0.7), chance.weighted({1: 3, 2: 1}), " greyed" * chance.maybe(0.5)
        tier = [Column("line", (), "center", width="2.6em")] * repeats
        tier.append(Column("amount", width=f"{chance.randint(8, 12)}em"))
        amounts: list[Cell] = []
        rows, count = [], chance.randint(4, 13)
        for n in range(count):
            self.line += 1
            label = words.any(chance.choice(LINE_KEYS))
            if hints := chance.weighted({0: 4, 1: 3, 2: 2, 4: 1.5}):
                label += f". {words.sentences('hints', hints)}".rstrip(".")
            amount = self._entry("amount") if chance.maybe(self.filled * 0.7) else Cell()
            is_total, is_inner = n == count - 1, tiers == 2 and n < count - 1 and chance.maybe(0.4)
            if is_total:
                label, amount = words["sum_line"], draft.total(amounts) if amounts else Cell()
            elif amount.text and not is_inner:
                amounts.append(amount)
            amount.classes = f"amount-box {self.ink}"
            boxes = [Cell(str(self.line), bold=True, classes="amount-box")] * repeats + [amount]
            unused = [Cell(classes="unused-box" + grey) for _ in tier * (tiers - 1)]
            cells = boxes + unused if is_inner else unused + boxes
            rows.append(Row([Cell(f"{self.line} {label}", numbered=True), *cells], "total" if is_total else "body"))
        leaders = chance.choice([".", ". ", ".  ", "   ."])
        style = replace(self.style, rules="none", valign="bottom", leaders=leaders, pad_y=min(self.style.pad_y, 0.25))
        return Table([Column("label", (), "left", True), *tier * tiers], rows, style)

    def boxes(self) -> Table:
        """Rows of boxes, each with a tiny caption over its value: a block of fields."""
        draft, chance, words = self.draft, self.draft.chance, self.draft.words
        values = {key: words.any(key) for key in ("company", "street", "postal", "iban")}
        pairs = [(words[f"{key}_caption"], Cell(value)) for key, value in values.items()]
        keys = ("contact", "date", "customer", "reference", "number", "due", "paid", "owed", "gross_pay", "taxes")
        pairs += [(words[key], schedules.cell(draft, key)) for key in keys]
        chance.shuffle(pairs)
        rows: list[Row] = []
        shares, regular, numbers = [1.0] * chance.randint(2, 3), chance.maybe(0.3), chance.maybe(0.5)
        for _ in range(chance.randint(1, 3 + regular)):
            shares = shares if regular else [chance.uniform(1, 2.2) for _ in range(chance.randint(2, 4))]
            for share in shares:
                caption, value = pairs.pop()
                value = replace(value, classes=self.ink) if chance.maybe(self.filled) else Cell()
                label = Cell(f"{len(rows) + 1} {caption}" if numbers else caption)
                rows.append(Row([label, value], css=f"width:{99.99 * share / sum(shares):.3f}%"))
        columns = [Column("label", align="left"), Column("value", align="left")]
        return Table(columns, rows, TableStyle(pad_x=0.3, rule_width=self.style.rule_width), True, classes="boxes")

    def _columns(self, texts: int, figures: int) -> list[Column]:
        """Headings of several lines, perhaps lettered, with neighbours perhaps under a group heading."""
        chance, words = self.draft.chance, self.draft.words
        keys = chance.some(TEXT_KEYS, texts, texts) + chance.some(FIGURE_KEYS, figures, figures)
        lettering, columns = chance.choice(["{1}", "{1}", "({0}) {1}", "({0})\n{1}"]), []
        start = texts + chance.randrange(figures - 1)
        grouped = range(start, start + chance.randint(2, 3)) if chance.maybe(0.5) else range(0)
        over = words.any(chance.choice(["parts", "spans", "groups"]))
        for c, key in enumerate(keys):
            name = words[key] + f" {words.any('asides')}" * chance.maybe(0.4)
            heading = (over,) * (c in grouped) + (lettering.format("abcdefghi"[c], name),)
            share = chance.uniform(1, 2.2) if c < texts else chance.choice([1, 1, 0.7])
            width = f"{(100 if texts else 60) * share / (1.6 * texts + figures):.0f}%"
            columns.append(Column(key, heading, "left" if c < texts else "right", c < texts, width))
        return columns

    def _rows(self, columns: list[Column], count: int, used: int) -> list[Row]:
        """The first `used` rows have entries, in the same few columns."""
        chance = self.draft.chance
        first, *others, last = (column.key for column in columns)
        keys = [key for key in others if chance.maybe(0.6)]
        lines = [[first, last, *(key for key in keys if chance.maybe(0.85))] * (r < used) for r in range(count)]
        return [record(columns, {key: self._entry(key) for key in line}) for line in lines]

    def _entry(self, key: str) -> Cell:
        return replace(schedules.cell(self.draft, key), classes=self.ink)

    def _table(self, columns: list[Column], rows: list[Row], style: TableStyle) -> Table:
        return replace(headed(columns, rows, style), classes="blanks")
