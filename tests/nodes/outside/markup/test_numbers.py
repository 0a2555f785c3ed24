import pytest

from webapp.errors import Refusal
from webapp.nodes.outside.markup.numbers import Notation, number_in


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,234 reviews", 1234),
        ("3.142", 3.142),
        ("0,125", 0.125),
        ("12,5 %", 12.5),
        ("1.234.567", 1234567),
        ("1\u202f234,5", 1234.5),
        ("1'234.50", 1234.5),
        ("12,34,567", 1234567),
        ("−3 °C", -3),
        ("SKU-12", 12),
        ("Left: 12.", 12),
        (".5", 0.5),
        ("5kg", 5),
        ("12345678901234567890", 12345678901234567890),
    ],
)
def test_numbers(text, number):
    found = number_in(text, Notation())
    assert (found, type(found)) == (number, type(number))


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("$1,299.99", 1299.99),
        ("$1,299", 1299),
        ("1.299 €", 1299),
        ("1 299,00 zł", 1299),
        ("Rs.499", 499),
        ("19,- €", 19),
        ("-$5.00", -5),
        ("Tea - $5", 5),
        ("$15 (save 20%)", 15),
        ("4,99 € / 100 g", 4.99),
        ("EUR 80 for 2 nights", 80),
        ("$5 $5", 5),
        ("Free", 0),
    ],
)
def test_prices(text, price):
    assert number_in(text, Notation(), is_price=True) == price


@pytest.mark.parametrize("text", ["", "n/a", "4.5 out of 5", "1.2k", "3 million", "12.03.2024", "1,23,4", "9" * 400])
def test_a_number_is_never_guessed(text):
    with pytest.raises(Refusal):
        number_in(text, Notation())


@pytest.mark.parametrize(
    "text", ["Sold out", "Free shipping", "Was $20, now $15", "$10 - 20", "10 to 20 €", "35€99", "$1.299", "20% off"]
)
def test_a_price_is_never_guessed(text):
    with pytest.raises(Refusal):
        number_in(text, Notation(), is_price=True)


def test_a_chosen_mark_is_followed_and_checked():
    assert number_in("1.234", Notation(",")) == 1234
    with pytest.raises(Refusal, match="decimal mark"):
        number_in("12.5", Notation(","))
