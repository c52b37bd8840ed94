"""The [tracing] section of the config."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec import Struct


class TracingConfig(Struct, frozen=True):
    endpoint: str = ""
    headers: str | tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _ = self.url, self.header_fields

    @property
    def url(self) -> str:
        """Where spans are posted. Empty with no endpoint."""
        if not (written := self.endpoint.strip()):
            return ""
        with suppress(ValueError):
            url = urlsplit(written)
            if re.fullmatch(r"(?i)https?://[^\s/@]+(?:/\S*)?", written) and url.hostname and url.port != 0:
                return written if url.path.strip("/") else url._replace(path="/v1/traces").geturl()
        raise ValueError("`tracing.endpoint` should be like http://localhost:4318")

    @property
    def header_fields(self) -> dict[str, str]:
        lines = [self.headers] if isinstance(self.headers, str) else self.headers
        fields = [re.fullmatch(r"([A-Za-z0-9_-]+) *[:=] *([ -~]+)", line.strip()) for line in lines if line.strip()]
        if not all(fields):
            raise ValueError('`tracing.headers` should be like ["Name: value"]')
        return {field[1]: field[2] for field in fields if field}
