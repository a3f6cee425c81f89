"""Public S3 buckets, read anonymously."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

import obstore
from obstore.exceptions import BaseError, NotFoundError
from obstore.store import S3Store

from zoo.base.errors import ZooError
from zoo.loading.transfer import Absent, Unreachable

T = TypeVar("T")
AMAZON = "https://s3.us-east-1.amazonaws.com"
RETRIES, FIRST_PAUSE, LONGEST_PAUSE = 8, timedelta(seconds=0.2), timedelta(seconds=2)


class Bucket:
    def __init__(self, name: str, mirror: str | None) -> None:
        self.url = f"s3://{name}"
        self.store = S3Store(
            name,
            # Of all ways to name it, only this one outranks the user's AWS_ENDPOINT_URL_S3.
            config=cast(Any, {"aws_endpoint_url_s3": mirror or AMAZON}),
            request_payer=False,
            region="us-east-1",
            skip_signature=True,
            virtual_hosted_style_request=False,
            client_options={"allow_http": True, "timeout": "10m", "read_timeout": "20s"},
            retry_config={
                "max_retries": RETRIES,
                "retry_timeout": timedelta(minutes=1),
                "backoff": {"init_backoff": FIRST_PAUSE, "max_backoff": LONGEST_PAUSE, "base": 2},
            },
        )

    def objects(self, prefix: str) -> list["Object"]:
        return _ask(f"{self.url}/{prefix}", lambda: self._listed(prefix))

    def _listed(self, prefix: str) -> list["Object"]:
        """The client lists whole folders, so it starts at the prefix and is stopped past it."""
        folder, _, start = prefix.rpartition("/")
        pages = obstore.list(self.store, folder, offset=prefix if start else None)
        entries = itertools.takewhile(
            lambda entry: entry["path"][: len(prefix)] <= prefix,
            itertools.chain.from_iterable(pages),
        )
        found = [Object(self, each["path"], each["size"], each["e_tag"]) for each in entries]
        return [each for each in found if each.key.startswith(prefix)]


@dataclass(frozen=True)
class Object:
    bucket: Bucket
    key: str
    size: int
    edition: str | None  # so that the parts of two are never joined

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        url, end = f"{self.bucket.url}/{self.key}", self.size if end is None else end
        options: obstore.GetOptions = {"if_match": self.edition} if self.edition else {}
        if end - start < self.size:
            options["range"] = (start, end)
        store = self.bucket.store
        content = bytes(_ask(url, lambda: obstore.get(store, self.key, options=options).bytes()))
        if len(content) != end - start:
            raise ZooError(f"{url} broke off after {len(content):,} of {end - start:,} bytes")
        return content


def _ask(url: str, request: Callable[[], T], attempts: int = 3) -> T:
    """The client retries every fault but an answer that breaks off. Its messages are long."""
    try:
        return request()
    except (BaseError, OSError) as error:
        summary = str(error).partition("\n")[0]
        if isinstance(error, NotFoundError | FileNotFoundError) or "404 Not Found" in summary:
            raise Absent(f"{url}: not found") from error
        cause = summary.partition("status code: ")[2].partition(":")[0]
        if not cause and "body" in summary:
            if attempts > 1:
                return _ask(url, request, attempts - 1)
            cause = "it broke off"
        raise Unreachable(f"could not fetch {url} ({cause or 'the connection failed'})") from error
