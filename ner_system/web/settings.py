"""How a server was started."""

import ipaddress
from dataclasses import dataclass

from ner_system.loading import PipelineSpec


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

    @property
    def max_bytes(self) -> int:
        return self.max_upload << 20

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
