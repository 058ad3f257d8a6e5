import pytest

from ocr_bridge.formats.reformatting import is_reformatted

BY_A_SPREADSHEET = [
    ("0012", "12"), ("12.50", "12.5"), ("12,00", "12"), (".50", "0.5"), ("0.00", "0"),
    ("4.5%", "4.50%"), ("4006381333931", "4.00638E+12"), ("1e5", "1.00E+05"), ("true", "TRUE"),
    ("01/02/24", "1/2/2024"), ("2024-01-02", "02.01.2024"), ("08:30", "8:30"), ("1/2", "2-Jan"),
    ("1.5", "01. Mai"), ("ing", "#NAME?"),
]  # fmt: skip
BY_A_PERSON = [
    ("12.50", "12.50"), ("120", "12"), ("12.05", "12.5"), ("12,50", "12.50"), ("O012", "12"),
    ("1250", "12.50"), ("$12", "12"), ("01/02/2024", "07/02/2024"), ("2-Jau", "2-Jan"), ("0", ""),
    ("$", "0"), ("Total", "TOTAL"), (".", ","), (".", "0"),
]  # fmt: skip


@pytest.mark.parametrize("change", BY_A_SPREADSHEET + BY_A_PERSON, ids=" to ".join)
def test_a_spreadsheets_change_is_told_from_a_correction(change):
    assert is_reformatted(*change) == (change in BY_A_SPREADSHEET)
