"""Bank and card statements."""

from dataclasses import dataclass, replace
from decimal import Decimal

from benchmarks.generator import blocks, lookalikes, schedules
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Cell, Column, Content, Row
from benchmarks.generator.styles import choose_table_style, tightened
from benchmarks.generator.tables import headed, labelled, record, section

DAYS = 30


@dataclass
class Entry:
    """One transaction. `change` is what it adds to the balance, and `key` the column of its amount."""

    cells: dict[str, Cell]
    change: Decimal
    key: str

    @property
    def amount(self) -> Cell:
        return self.cells[self.key]


def statement(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    is_card = chance.maybe(0.35)
    if is_card and draft.locale.language == "en" and chance.maybe(0.6):
        draft.write_negatives("{} CR")
    elif not is_card:
        draft.avoid_credit_marks()
    variant = "card_statement" if is_card else "bank_statement"
    layout = chance.weighted({"running": 0.5 if is_card else 7, "sections": 2, "tables": 1.2})
    symbol = chance.maybe(0.25)
    style = choose_table_style(chance, draft.theme)
    if chance.maybe(0.12):
        style = tightened(style, draft.theme)
    columns = _columns(draft, is_card, layout)
    count = chance.randint(25, 45) if chance.maybe(0.2) else chance.randint(4, round(150 / draft.theme.size))
    entries = _entries(draft, columns, count, is_card, symbol)
    opening = chance.amount(100, 30_000)

    body: list[Block] = []
    if layout == "running":
        rows = _running_rows(draft, columns, entries, opening, symbol)
        body.append(blocks.titled(words["activity"], headed(columns, rows, style, splits=True)))
    else:
        rows = []
        for title, group in _groups(draft, entries, is_card):
            lines = [record(columns, entry.cells) for entry in group]
            total = {"amount": draft.total([entry.amount for entry in group], symbol=symbol)}
            lines.append(labelled(columns, words["total" if layout == "tables" else "subtotal"], total, "total"))
            if layout == "tables":
                body.append(blocks.titled(title, headed(columns, lines, style, splits=True)))
            rows += [section(columns, title), *lines]
        body = body or [blocks.titled(words["activity"], headed(columns, rows, style, splits=True))]

    facts = [("IBAN", Cell(words["iban"])), (words["period"], draft.period(DAYS)), (words["date"], draft.day())]
    facts.append((words["customer"], Cell(words.any("serial"))))
    top: list[Block] = [
        blocks.letterhead(draft, words["bank"], words[variant]),
        blocks.beside(blocks.address(draft, words.person()), blocks.fields(draft, chance.some(facts, 2, 4))),
    ]
    summary = _summary(draft, entries, opening, is_card)
    if chance.maybe(0.45):
        top.append(blocks.strip(draft, summary, replace(style, zebra=False)))
    else:
        top.append(blocks.beside(blocks.totals(draft, summary, style), blocks.prose(draft, "letter", 2, 4)))
    extras = [*schedules.some(draft, style, 0.5), *lookalikes.some(draft)]
    page = [*top, *extras, *body] if chance.maybe(0.3) else [*top, *body, *extras]
    footer = blocks.footer(draft, words["bank"])
    return Content(variant, [*page, *blocks.closing(draft)], footer, header=lookalikes.running(draft, 0.3))


def _columns(draft: Draft, is_card: bool, layout: str) -> list[Column]:
    chance, words = draft.chance, draft.words
    texts = ["date", *["value_date"] * chance.maybe(0.35), "description"]
    if chance.maybe(0.3):
        texts.insert(chance.choice([1, len(texts)]), "reference")
    figures = ["foreign"] * (is_card and chance.maybe(0.4))
    if layout == "running" and not is_card and chance.maybe(0.65):
        figures += chance.choice([["debit", "credit"], ["debit", "credit"], ["credit", "debit"]])
    else:
        figures.append("amount")
    figures += ["balance"] * (layout == "running" and chance.maybe(0.85))
    over = (words["amount"],) if chance.maybe(0.15) else ()
    currency = f" {draft.locale.currency}" if chance.maybe(0.2) else ""
    return [Column(key, (words[key],), "left", key == "description") for key in texts] + [
        Column(key, (*(over if key in ("debit", "credit") else ()), words[key] + currency * (key != "foreign")))
        for key in figures
    ]


def _entries(draft: Draft, columns: list[Column], count: int, is_card: bool, symbol: bool) -> list[Entry]:
    chance, words = draft.chance, draft.words
    signed = any(column.key == "amount" for column in columns)
    short, capitals, traced = chance.maybe(0.5), chance.maybe(0.35), chance.choice([0, 0.3, 0.8])
    date_once, plus, joint = chance.maybe(0.2), signed and not is_card and chance.maybe(0.25), chance.choice("\n\n ")
    days = sorted(chance.randint(-DAYS, -2) for _ in range(count))
    entries = []
    for i, day in enumerate(days):
        incoming = chance.maybe(0.12 if is_card else 0.27)
        size = chance.amount(20, 4000) if incoming else chance.amount(1.5, 1200)
        change = size if incoming != is_card else -size
        label = words.any("receipts" if incoming else "spending")
        label += "".join(joint + words.any("trace") for _ in range(chance.randint(1, 2) * chance.maybe(traced)))
        key = "amount" if signed else "credit" if incoming else "debit"
        cells = {
            "date": Cell() if date_once and i and days[i - 1] == day else draft.day(day, short),
            "value_date": draft.day(day + chance.randint(0, 2), short),
            "description": Cell(label.upper() if capitals else label),
            "reference": Cell(words.any("serial") if chance.maybe(0.6) else ""),
            key: draft.number(change if signed else size, symbol),
        }
        if plus and incoming:
            cells[key].text = f"+{cells[key].text}"
        if not incoming and chance.maybe(0.2):
            foreign = draft.formats.number(rounded(size * Decimal("10.73")))
            cells["foreign"] = Cell(f"{foreign} {chance.choice(['SEK', 'NOK'])}")
        entries.append(Entry(cells, change, key))
    return entries


def _running_rows(
    draft: Draft, columns: list[Column], entries: list[Entry], opening: Decimal, symbol: bool
) -> list[Row]:
    """The entries in order of date, with the balance after each, or only after each day's last."""
    chance, words = draft.chance, draft.words
    keys = [column.key for column in columns]
    rows = []
    if "balance" in keys:
        balance, pending = draft.number(opening, symbol), []
        rows.append(
            record(columns, {"description": Cell(words["opening"], bold=chance.maybe(0.5)), "balance": balance})
        )
        daily = chance.maybe(0.4)
        for entry, after in zip(entries, [*entries[1:], None], strict=True):
            pending.append(entry)
            if daily and after and after.cells["date"].text in ("", entry.cells["date"].text):
                continue
            added = [balance] + [e.amount for e in pending if e.key != "debit"]
            taken = [e.amount for e in pending if e.key == "debit"]
            balance = entry.cells["balance"] = draft.total(added, taken, symbol, "balance")
            pending = []
    rows += [record(columns, entry.cells) for entry in entries]
    if chance.maybe(0.5):
        amounts = {key: [entry.amount for entry in entries if entry.key == key] for key in keys}
        sums = {key: draft.total(cells, symbol=symbol) for key, cells in amounts.items() if cells}
        rows.append(labelled(columns, words["total"], sums, "subtotal"))
    if "balance" in keys and chance.maybe(0.7):
        rows.append(labelled(columns, words["closing"], {"balance": draft.number(balance.figure, symbol)}, "total"))
    return rows


def _groups(draft: Draft, entries: list[Entry], is_card: bool) -> list[tuple[str, list[Entry]]]:
    """The entries by card holder, or else by direction."""
    words = draft.words
    if is_card:
        return [(f"{words.person()} – {words.any('card')}", entries[start::2]) for start in (0, 1)]
    groups = [(words[key], [e for e in entries if e.change * sign > 0]) for key, sign in (("credit", 1), ("debit", -1))]
    return [(title, group) for title, group in groups if group]


def _summary(draft: Draft, entries: list[Entry], opening: Decimal, is_card: bool) -> blocks.Pairs:
    words, symbol = draft.words, draft.chance.maybe(0.6)
    rises = rounded(sum(entry.change for entry in entries if entry.change > 0))
    falls = rounded(sum(entry.change for entry in entries if entry.change < 0))
    keys = ("opening", "debit", "credit") if is_card else ("opening", "credit", "debit")
    pairs = [
        (words[key], draft.number(value, symbol)) for key, value in zip(keys, (opening, rises, falls), strict=True)
    ]
    return [*pairs, (words["closing"], draft.total([cell for _, cell in pairs], symbol=symbol, kind="balance"))]
