"""Tables whose arithmetic is right, and tables written in a line of text."""

from tests.support.results import page, result, table


def money(cents, marks=",."):
    return f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))


def invoice(lines, marks=",."):
    """`lines` are quantities and prices in cents. No word of it is in a language that is known."""
    rows = [["Tuote", "Kpl", "Hinta", "Yht"]]
    rows += [["Naula", str(count), money(price, marks), money(count * price, marks)] for count, price in lines]
    return [*rows, ["Yhteensä", "", "", money(sum(count * price for count, price in lines), marks)]]


def statement(changes, is_signed=True, is_newest_first=False, balance=1_234_567):
    rows = [["", "Opening balance", "", *[""] * (not is_signed), money(balance)]]
    for change in changes:
        balance += change
        amounts = [money(change)] if is_signed else [money(-change), ""] if change < 0 else ["", money(change)]
        rows.append(["15/01/2021", "Transfer", *amounts, money(balance)])
    header = ["Date", "Text", *(["Amount"] if is_signed else ["Debit", "Credit"]), "Balance"]
    return [header, *(rows[::-1] if is_newest_first else rows)]


def written(text, header_rows=1, **about):
    """Rows are parted by semicolons, and cells by bars."""
    return table([row.split("|") for row in text.split("; ")], header_rows=header_rows, **about)


def audited(*parts, doubts=()):
    tables = [
        written(part) if isinstance(part, str) else table(part) if isinstance(part, list) else part for part in parts
    ]
    return result(page(*tables, doubts=doubts))


def doubted(whole):
    return [(doubt.table_id, doubt.row, doubt.col) for doubt in whole.doubts if doubt.kind == "sum"]
