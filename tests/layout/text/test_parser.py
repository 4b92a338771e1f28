"""The one parser of numbers and dates, against what Babel writes."""

import re
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.text import cldr
from layout.text.cell_types import classify_text
from layout.text.dates import parse_date
from layout.text.numbers import parse_number

TAGS = st.sampled_from(["en-US", "en-GB", "en-IN", "de", "de-CH", "fr", "es", "it", "nl", "pt"])
SEEDED = settings(derandomize=True, deadline=None)
KINDS = {
    "number": [
        "0", "007", "1.234,56", "1 234,56", "1'234.56", "1,23,456", "(12.00)", "12.00-", "12.00 CR", "12.00Dr",
        "- 26,557.01", "$ 53,888", "$ (1,234)", "(12.5)%", "+12.50", "12,00+", "CHF - 5.00", "12,00 zł", "€ 12,-",
        "455¹", "12.5*", "~~8.40~~ 7.15", "~~8.40~~", "R$ 5,00", "129.87 SEK", "$\n5", "15.01", "7.5 %", ".75",
    ],
    "date": [
        "01/15", "27Mar21", "15.01.", "2021-03-04", "3/4/21", "Jan 5", "5 févr.", "15. Mär 2021", "March 2021", "03-04",
        "2026-01", "01/2024", "12/20/24 - 12/31/24", "Aug 5 - Sep 5", "15.01.2021 12:30", "3 mrt 2020",
        "5 de mayo de 2020",
    ],
    "blank": ["", " ", "-", "—", "--", "$ -", "– €"],
    "text": [
        "Total", "5 Unit(s)", "1 PCS", "A123", "CAD-100", "1.2.3", "1.2.10", "12.50 13.00", "12\n345", "10-20", "1/2",
        "12:30", "$", "n/a", "(5.00", "-(5.00)", "$5%", "1,23.4", "May", "13/13", "2/30/2021", "4 Hot dog",
    ],
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_a_cell_has_its_kind(kind):
    assert [text for text in KINDS[kind] if classify_text(text) != kind] == []


@pytest.mark.parametrize(
    ("text", "unit"),
    [("5 €", "EUR"), ("£5", "GBP"), ("$5", "$"), ("US$5", "USD"), ("¥5", "¥"), ("₹5", "INR"), ("5 zł", "PLN"),
     ("CHF 5", "CHF"), ("5 kr.", "kr"), ("5%", "%"), ("5", None)],
)  # fmt: skip
def test_a_unit_is_a_code_unless_its_sign_is_shared(text, unit):
    assert parse_number(text).unit == unit


@SEEDED
@given(st.integers(-(10**12), 10**12), TAGS, st.sampled_from(["EUR", "GBP", "CHF", None]), st.booleans())
def test_an_amount_in_any_locale_is_read_back(cents, tag, currency, is_accounting):
    amount, locale = Decimal(cents) / 100, cldr.locale(tag)
    if currency:
        text = format_currency(
            amount, currency, locale=locale, format_type="accounting" if is_accounting else "standard"
        )
    else:
        text = format_decimal(amount, locale=locale)
    if tag == "de-CH":  # Babel takes a pair of apostrophes for quotes, and drops it
        text = re.sub(r"\d[\d']*", f"{abs(int(amount)):,}".replace(",", "'"), text, count=1)
    if "£GB" not in text:  # a French sign that is not read
        number = parse_number(text)
        assert (number.read(cldr.decimal_mark(tag)), number.unit) == (amount, currency)


@SEEDED
@given(st.dates(date(1970, 1, 1), date(2060, 1, 1)), TAGS, st.sampled_from(["short", "medium", "long"]))
def test_a_date_in_any_locale_is_read_back(day, tag, width):
    assert parse_date(format_date(day, width, cldr.locale(tag))).read(cldr.first_in_dates(tag)) == day.isoformat()


def test_a_locale_brings_its_own_months_and_order():
    assert (parse_date("15 lokakuuta 2021"), parse_date("15 lokakuuta 2021", "fi").read(None)) == (None, "2021-10-15")
    assert parse_date("21/03/04").read(cldr.first_in_dates("ja")) == "2021-03-04"


@SEEDED
@given(st.text("0123456789.,-+()/ '$€%aMyCR٣²~\n", max_size=30) | st.text(max_size=12))
def test_no_text_breaks_the_parser(text):
    assert classify_text(text) in KINDS


def test_help_does_not_load_babel():
    code = "import sys, service.cli.app, layout.text.cell_types; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("text", "value"), [("٤٬٢٣٦٫٥٠", "4236.50"), ("۹۱۵٬۵۰۰٫۲", "915500.2"), ("-٢٥٪", "-25")])  # noqa: RUF001
def test_arabic_and_persian_digits_have_their_value(text, value):
    assert parse_number(text).read(".") == Decimal(value)
