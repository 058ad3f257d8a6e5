import zipfile

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal import auth as totp

from dropturk.ops.backup import archive


@pytest.fixture
def backup(transactional_db, annotator, tmp_path):
    totp.TOTP.activate(annotator, totp.generate_totp_secret())
    RecoveryCodes.activate(annotator)
    archive.back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def factor(kind):
    return Authenticator.objects.get(type=kind)


def seeds():
    return [factor("totp").data["secret"], factor("recovery_codes").data["seed"]]


@pytest.mark.privacy
def test_a_backup_gives_no_seed_away_and_a_restore_brings_them_back(backup):
    before = seeds()
    with zipfile.ZipFile(backup) as opened:
        content = b"".join(map(opened.read, opened.namelist()))
    assert not any(seed.encode() in content for seed in before)
    archive.restore(backup, replace=True)
    assert seeds() == before


@pytest.mark.privacy
def test_under_another_key_no_code_fits_until_the_old_key_is_back(backup, settings):
    secret, own_key = seeds()[0], settings.SECRET_KEY
    recovery_code = factor("recovery_codes").wrap().get_unused_codes()[0]

    def accepted():
        _, now, _ = sorted(totp.yield_hotp_counters_from_time())
        code = totp.format_hotp_value(totp.hotp_value(secret, now))
        given = {"totp": code, "recovery_codes": recovery_code}
        return [factor(kind).wrap().validate_code(each) for kind, each in given.items()]

    settings.SECRET_KEY = own_key[::-1]
    archive.restore(backup, replace=True)
    assert accepted() == [False, False]
    settings.SECRET_KEY = own_key
    assert accepted() == [True, True]
