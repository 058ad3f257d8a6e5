"""What tells one submission from another, and the response that is kept for its repeats."""

from base64 import urlsafe_b64encode
from typing import Self

import msgspec
from cryptography.fernet import Fernet
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac


class Fingerprint:
    """A form's address, fields and files.

    Django masks the CSRF token afresh for each page that it serves. The same values typed into a
    newly loaded form are therefore a new submission, and no form needs a field of its own for this.
    """

    def __init__(self, request: HttpRequest) -> None:
        files = [
            (field, file.name, file.size) for field, sent in request.FILES.lists() for file in sent
        ]
        sent = repr((request.get_full_path(), list(request.POST.lists()), files))
        self.digest = salted_hmac("submission", sent, algorithm="sha256").hexdigest()
        key = salted_hmac("submission's response", sent, algorithm="sha256").digest()
        self.cipher = Fernet(urlsafe_b64encode(key))


class StoredResponse(msgspec.Struct):
    user_id: int | None
    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponse) -> Self:
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        headers = dict(response.headers)
        return cls(request.user.pk, response.status_code, headers, cookies, response.content)

    def encrypted(self, fingerprint: Fingerprint) -> bytes:
        return fingerprint.cipher.encrypt(msgspec.msgpack.encode(self))

    @classmethod
    def decrypted(cls, fingerprint: Fingerprint, stored: bytes) -> Self:
        return msgspec.msgpack.decode(fingerprint.cipher.decrypt(stored), type=cls)

    def may_go_to(self, request: HttpRequest) -> bool:
        """A page is only for whoever first got it. A redirect may be what signs them in."""
        return "Location" in self.headers or self.user_id == request.user.pk

    def response(self) -> HttpResponse:
        response = HttpResponse(self.content, status=self.status, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response
