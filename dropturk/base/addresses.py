import httpx

from dropturk.base.errors import Refused

LONGEST_HOST = 253


def http_url(typed: str) -> httpx.URL:
    """An address that the server is to call, read by the library that will call it."""
    advice = "Give a whole address, such as https://example.com, without a name or password in it."
    try:
        url = httpx.URL(typed.strip())
        has_host = 0 < len(url.raw_host) <= LONGEST_HOST and "%" not in url.host
    except (httpx.InvalidURL, UnicodeError):
        raise Refused(advice) from None
    has_valid_port = url.port is None or 0 < url.port < 2**16
    if url.scheme not in ("http", "https") or url.userinfo or not (has_host and has_valid_port):
        raise Refused(advice)
    return url
