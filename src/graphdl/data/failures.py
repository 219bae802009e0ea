"""What a failed request means."""

from typing import NamedTuple

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry


class Failure(NamedTuple):
    """What an address did, in words that follow its name, and whether to ask it again."""

    what: str
    temporary: bool = False
    wait_seconds: float = 0


def explain(error: requests.RequestException) -> Failure:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        temporary = status in (408, 429) or status >= 500
        return Failure(f"answered with error {status}", temporary, _wait(error.response))
    if isinstance(error, requests.exceptions.SSLError):
        return Failure(
            "gave no trusted TLS connection (behind a proxy that inspects traffic, set "
            "REQUESTS_CA_BUNDLE to its certificate)",
            temporary="CERTIFICATE_VERIFY_FAILED" not in str(error),
        )
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return Failure("broke off before the end of the file", temporary=True)
    return Failure(f"did not answer ({type(error).__name__})", temporary=True)


def _wait(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
