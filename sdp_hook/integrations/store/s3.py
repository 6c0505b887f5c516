"""A store in S3, or in a server that speaks its protocol."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import SplitResult

from botocore import exceptions
from s3fs import S3FileSystem

from sdp_hook.integrations.store import StoreError

_CREDENTIALS = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or your AWS profile"
_REFUSALS = {
    "AccessDenied": f"access is denied; {_CREDENTIALS}, and their permissions",
    "ExpiredToken": "the credentials have expired; renew them",
    "InvalidAccessKeyId": f"the credentials were refused; {_CREDENTIALS}",
    "InvalidToken": "the credentials were refused; check AWS_SESSION_TOKEN",
    "NoSuchBucket": "there is no such bucket; check its name, or create it",
    "SignatureDoesNotMatch": f"the credentials were refused; {_CREDENTIALS}",
}
_UNREACHABLE = "check the network, and AWS_ENDPOINT_URL if you set it"
_FAILURES: tuple[tuple[Any, str], ...] = (
    (exceptions.NoCredentialsError, f"there are no credentials; {_CREDENTIALS}"),
    (exceptions.PartialCredentialsError, f"the credentials are incomplete; {_CREDENTIALS}"),
    (exceptions.ProfileNotFound, "there is no such AWS profile; check AWS_PROFILE"),
    (exceptions.ParamValidationError, "the bucket's name is not valid"),
    (exceptions.SSLError, "its certificate is not trusted; name your authority in AWS_CA_BUNDLE"),
    ((TimeoutError, exceptions.ReadTimeoutError), f"it did not answer in time; {_UNREACHABLE}"),
    (exceptions.ConnectionError, f"it cannot be reached; {_UNREACHABLE}"),
    (ValueError, "an AWS_ variable is malformed; look for a line break, or a URL without https://"),
)
# What a server's refusal means for a call that expects it.
_ABSENT = {"NoSuchKey": None, "InvalidRange": b""}
_TAKEN = {"PreconditionFailed": False, "ConditionalRequestConflict": False}


class Bucket:
    """Credentials and the endpoint come from the usual AWS variables and files."""

    def __init__(self, url: SplitResult, name: str, seconds: float) -> None:
        self.name = name
        self._root = url.netloc + url.path.rstrip("/")
        self._seconds = seconds
        # s3fs repeats failed calls itself, and the two counts would multiply.
        config = {"retries": {"total_max_attempts": 2}}
        self._files = S3FileSystem(config_kwargs=config, skip_instance_cache=True)
        self._files.retries = 2

    def read(self, key: str, limit: int) -> bytes | None:
        content: bytes | None = self._call(self._files.cat_file, key, _ABSENT, start=0, end=limit)
        return content

    def write(self, key: str, content: bytes) -> None:
        self._call(self._files.pipe_file, key, {}, data=content)

    def create(self, key: str, content: bytes) -> bool:
        answer = self._call(self._files.pipe_file, key, _TAKEN, data=content, mode="create")
        return answer is not False

    def _call(
        self, method: Callable[..., Any], key: str, expected: dict[str, Any], **options: Any
    ) -> Any:
        try:
            return method(f"{self._root}/{key}", timeout=self._seconds, **options)
        except Exception as error:
            if (code := _error_code(error)) in expected:
                return expected[code]
            # The libraries' and the server's own words may quote a key, so none are passed on.
            raise StoreError(f"cannot use {self.name}: {_cause(error, code)}") from None


def _error_code(error: Exception) -> str:
    original: Any = error.__cause__
    code = original.response["Error"].get("Code") if hasattr(original, "response") else None
    return code if code and re.fullmatch(r"[A-Za-z]{1,60}|\d{3}", code) else ""


def _cause(error: Exception, code: str) -> str:
    if code:
        return _REFUSALS.get(code, f"the server answered {code}")
    wrapped = getattr(error, "kwargs", {}).get("error")  # botocore wraps its HTTP client's errors
    known = (
        cause for each in (error, wrapped) for kind, cause in _FAILURES if isinstance(each, kind)
    )
    return next(known, f"the transfer failed ({type(error).__name__}); try again")
