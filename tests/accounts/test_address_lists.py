import pytest

from dropturk.accounts.invitations import read_people
from dropturk.base.errors import Refused
from tests.ocr_bridge.formats.test_table import workbook

BOTH = {"ann@example.com": "Ann Lee", "bob@example.com": "Bob"}


@pytest.mark.parametrize(
    "table",
    [
        "Ann Lee,ann@example.com\nBob,bob@example.com\n",
        "ann@example.com;Ann Lee\nbob@example.com;Bob\n",
        "email\nAnn Lee <ann@example.com>; Bob <bob@example.com>\n",
        'email\n"""Ann Lee"" <ann@example.com>,\nBob <bob@example.com>"\n',
        "Ann Lee <ann@example.com>, Bob <bob@example.com>\n",
    ],
)
def test_everyone_is_read_with_their_name(table):
    assert read_people(table.encode(), "a.csv") == BOTH


def test_a_name_may_have_the_surname_first():
    table = b'email\n"Lee, Ann <ann@example.com>"\n'
    assert read_people(table, "a.csv") == {"ann@example.com": "Lee, Ann"}


@pytest.mark.parametrize("header", ["", "email\n"])
def test_bare_addresses_may_share_a_line(header):
    table = f"{header}ann@example.com, bob@example.com\n".encode()
    assert read_people(table, "a.csv") == dict.fromkeys(BOTH, "")


def test_every_sheet_is_read_and_a_mistake_names_its_sheet():
    first = [["email"], ["ann@example.com"]]
    assert list(read_people(workbook(first, [["email"], ["bob@example.com"]]), "a.xlsx")) == [*BOTH]
    with pytest.raises(Refused, match="sheet “Sheet1”, row 2: “bob” is not"):
        read_people(workbook(first, [["email"], ["bob"]]), "a.xlsx")


def test_a_person_without_an_address_is_not_dropped():
    with pytest.raises(Refused, match=r"line 2: “Ann <ann@example.com>; Bob” is not"):
        read_people(b"email\nAnn <ann@example.com>; Bob\n", "a.csv")


@pytest.mark.parametrize("between", [", ", ";", " ", ",\r\n"])
def test_recipients_may_be_pasted_from_a_mail_program(between):
    recipients = ["a@example.com", "Bob<b@example.com>", '"Lee, Cy" <c@example.com>']
    pasted = between.join([*recipients, "d@example.com"]).encode("utf-8-sig")
    names = {"a": "", "b": "Bob", "c": "Lee, Cy", "d": ""}
    assert read_people(pasted, "a.txt") == {f"{k}@example.com": v for k, v in names.items()}


def test_a_contacts_second_address_is_not_another_person():
    table = b"Name,E-mail 1 - Value\nAnn,ann@example.com ::: lee@example.com\n"
    assert read_people(table, "contacts.csv") == {"ann@example.com": "Ann"}
