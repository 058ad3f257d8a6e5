import pytest
from hypothesis import given
from hypothesis import strategies as st

from dropturk.quality.sensitive import details_in


def found(text):
    lines = [line.split() for line in text.split("\n")]
    words = [word for line in lines for word in line]
    details = details_in(lines)
    return " ".join(words[at] for at in sorted(details)), set(details.values())


@pytest.mark.parametrize(
    ("before", "secret", "kind"),
    [
        ("Paid by", "4111111111111111", "card"),
        ("Paid by", "4111 1111 1111 1111", "card"),
        ("Paid by", "4111 1111\n1111 1111", "card"),
        ("Paid by", "4111-11l1-1O11-1111", "card"),
        ("Amex", "3782 822463 10005", "card"),
        ("Visa", "**** **** **** 4242", "card"),
        ("Visa", "411111XXXXXX4242", "card"),
        ("Pay to", "GB82 WEST 1234 5698 7654 32", "account"),
        ("Pay to", "DE89370400440532013000", "account"),
        ("Account No.:", "3192 6819", "account"),
        ("Sort code", "12-01-26", "account"),
        ("Born here", "000-12-3456", "national_id"),
        ("Born here", "000 12 3456", "national_id"),
        ("Insured as", "QQ 12 34 56 C", "national_id"),
        ("Passport no", "X1234567", "national_id"),
        ("Write to", "someone@example.com", "email"),
        ("Write to", "some. one @ example . com", "email"),
        ("Write to", "someone＠examplecom", "email"),
        ("Call", "(202) 555-0143", "phone"),
        ("Call", "202.555.0143", "phone"),
        ("Call", "555–0143", "phone"),
        ("Call", "+44 20 7946 0958", "phone"),
        ("Call", "01.99.00.12.34", "phone"),
        ("TEL:", "5550 0143", "phone"),
        ("Member", "1 2 3 4 5 6 7 8 9 1 2", "number"),
        ("Ask Dr.", "Sample Person", "name"),
        ("CASHIER :", "SAMPLE", "name"),
        ("Name:", "Émile van Exemple", "name"),
        ("seen by", "A. B. Sample", "name"),
        ("lives at", "12 Mill Lane", "address"),
        ("lives at", "420 East 3rd Street\nExampletown, NC 27405", "address"),
        ("lives at", "8, JALAN CONTOH 7/4,\n56000 KUALA LUMPUR", "address"),
        ("lives at", "Musterstraße 7a", "address"),
        ("write to", "P. O. Box 21688", "address"),
    ],
)
def test_a_detail_is_found_with_all_its_words_and_no_others(before, secret, kind):
    assert found(f"{before} {secret} today") == (" ".join(secret.split()), {kind})


@pytest.mark.parametrize(
    "text",
    [
        "Total 1,234.50 12.50 100.00 13.40",
        "14/03/2026 12:30:45 0012",
        "2026-03-14 09:15 Till 4",
        "2 @ 3.50 7.00",
        "Name: Date: Total:",
        "Product name: Flat White",
        "Valid from: 14/03/2026 to: 2027",
        "Invoice 20260314\n12345\n678",
    ],
)
def test_prices_dates_and_short_numbers_pass(text):
    assert found(text) == ("", set())


@given(st.from_regex(r"[0-9]{13,19}", fullmatch=True), st.sets(st.integers(1, 12)))
def test_a_card_number_is_found_however_it_is_split(number, cuts):
    parts = [number[a:b] for a, b in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True)]
    assert details_in([["Paid", *parts, "thanks"]]).keys() == set(range(1, len(parts) + 1))


@given(st.lists(st.lists(st.text())))
def test_any_text_gives_only_numbers_of_its_words(lines):
    assert details_in(lines).keys() <= set(range(sum(map(len, lines))))
