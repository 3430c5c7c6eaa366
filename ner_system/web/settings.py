"""A server's options."""

import ipaddress
from dataclasses import dataclass

from ner_system.loading import PipelineSpec

_FILES_A_REQUEST = 20  # a zip, or one request, may be as large as this many files
_REQUESTS_WAITING = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings(PipelineSpec):
    """The pipeline that the server runs, and its own options."""

    host: str = "127.0.0.1"
    port: int = 8000
    allowed_hosts: tuple[str, ...] = ()
    record: bool = False
    workers: int = 3
    max_upload: int = 50  # MB
    time_limit: int = 300  # seconds
    max_documents: int = 20_000  # in one account's archive

    @property
    def max_bytes(self) -> int:
        return self.max_upload << 20

    @property
    def max_request_bytes(self) -> int:
        return _FILES_A_REQUEST * self.max_bytes

    @property
    def max_waiting_bytes(self) -> int:
        """Of one account's uploads that are not read yet."""
        return _REQUESTS_WAITING * self.max_request_bytes

    def limit_for(self, name: str) -> int:
        """The most bytes that a file of this name may have in an archive."""
        return self.max_request_bytes if name.lower().endswith(".zip") else self.max_bytes

    @property
    def exposed(self) -> bool:
        """Whether other machines can reach the server, directly or through a proxy."""
        return not is_loopback(self.host) or bool(self.allowed_hosts)


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """None for a name."""
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host.lower() == "localhost"
