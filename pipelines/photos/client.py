"""An HTTP client with a deadline for a whole request. httpx times each read, so a host could drip for ever."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

# No compression, since a small answer could unpack to any size.
HEADERS = {"User-Agent": "premise-rank", "Accept": "image/*", "Accept-Encoding": "identity"}


class Client(httpx.Client):
    """An HTTP client for one thread. Requests must carry `trace` as an extension, or the deadline cannot end them."""

    def __init__(self, certificates: ssl.SSLContext) -> None:
        # A proxy would make its own connection, past the check of the address.
        super().__init__(verify=certificates, headers=HEADERS, trust_env=False)
        self.sockets: list[socket.socket] = []
        self.is_late = False

    def trace(self, event: str, facts: dict[str, Any]) -> None:
        """Records each socket that httpx opens, so that it can be shut down at the deadline."""
        if event in ("connection.connect_tcp.complete", "connection.start_tls.complete"):
            opened = facts["return_value"].get_extra_info("socket")
            still_open = [other for other in self.sockets if other.fileno() >= 0]
            self.sockets = [*still_open, opened]
        if self.is_late:
            self._hang_up()

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Shuts down the client's sockets and raises ReadTimeout if the block takes longer than `seconds`."""
        self.is_late = False
        timer = threading.Timer(seconds, self._hang_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            if self.is_late:
                raise httpx.ReadTimeout("the deadline has passed")

    def _hang_up(self) -> None:
        self.is_late = True
        for opened in self.sockets:
            with suppress(OSError):
                # The plain socket's method, since another thread may be reading through the TLS layer.
                socket.socket.shutdown(opened, socket.SHUT_RDWR)
