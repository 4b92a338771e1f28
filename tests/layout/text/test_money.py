import pytest

from layout.text.money import is_money, mentions_money


@pytest.mark.parametrize("figure", ["₩5,000", "CHF 500", "500 zł", "₽ 12", "$3", "12.50", "1.234,50"])
def test_whatever_the_parser_gives_a_currency_is_money(figure):
    assert (is_money(figure), mentions_money(figure)) == (True, True)


@pytest.mark.parametrize("figure", ["500", "2.5", "50%", "ABC 500"])
def test_other_numbers_are_not(figure):
    assert (is_money(figure), mentions_money(figure)) == (False, False)
