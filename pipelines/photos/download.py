"""Downloads photo URLs into the workspace. Only photos are kept, so every failure is tried again by the next run."""

import io
import socket
import threading
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential, wait_random

from model.photos.decoding import BadPhotoError, decode
from model.progress import Progress, log
from pipelines.photos.addresses import permitted_addresses, web_url
from pipelines.photos.cache import cached_path
from pipelines.photos.client import Client
from pipelines.photos.hosts import Host
from pipelines.photos.settings import PhotoSection
from pipelines.workspace import atomic

MOST_REDIRECTS = 5
TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504)
BACK_OFF_SECONDS = 0.5


class TransientError(BadPhotoError):
    """A failure that may not recur, so the request is worth retrying."""


def download(urls: Iterable[str], cache: Path, settings: PhotoSection) -> tuple[int, dict[str, str]]:
    """Downloads the URLs that are not cached. Returns how many succeeded, and the status of each that failed."""
    wanted = [url for url in urls if not cached_path(cache, url).exists()]
    downloader = _Downloader(cache, settings)
    queues: defaultdict[str, deque[str]] = defaultdict(deque)
    for url in wanted:
        try:
            queues[web_url(url).host].append(url)
        except BadPhotoError as error:
            downloader.failures[url] = str(error)
    if queues:
        log.info("regions: downloading %s photos from %s hosts", f"{sum(map(len, queues.values())):,}", len(queues))
    progress = Progress("regions: downloading", "photos", len(wanted))
    with ThreadPoolExecutor(settings.connections) as threads:
        # A few lanes drain each host's queue, so that a slow host cannot take every thread.
        lanes = set()
        for lane_number in range(settings.connections_per_host):
            for queue in queues.values():
                if lane_number < len(queue):
                    lanes.add(threads.submit(downloader.drain, queue))
        try:
            while lanes:
                ended, lanes = wait(lanes, timeout=1, return_when=FIRST_EXCEPTION)
                for lane in ended:
                    lane.result()
                progress.reach(len(wanted) - sum(map(len, queues.values())))
        finally:
            downloader.stop.set()
    return len(wanted) - len(downloader.failures), downloader.failures


class _Downloader:
    def __init__(self, cache: Path, settings: PhotoSection) -> None:
        self.cache = cache
        self.settings = settings
        self.failures: dict[str, str] = {}
        self.hosts: dict[str, Host] = {}
        self.stop = threading.Event()
        self.certificates = httpx.create_ssl_context()

    def drain(self, queue: deque[str]) -> None:
        """Downloads URLs from one host's queue until it is empty. Several threads may share the queue."""
        # Connections are pooled by address, so each name has its own pool, checked against its own certificate.
        clients: dict[str, Client] = {}
        try:
            while not self.stop.is_set():
                try:
                    url = queue.popleft()
                except IndexError:
                    return
                try:
                    atomic.write_bytes(cached_path(self.cache, url), self._photo(web_url(url), clients))
                except BadPhotoError as error:
                    self.failures[url] = str(error)
                while len(clients) > MOST_REDIRECTS:
                    _, newest = clients.popitem()
                    newest.close()
        finally:
            for client in clients.values():
                client.close()

    def _photo(self, url: httpx.URL, clients: dict[str, Client]) -> bytes:
        """Fetches a photo, following redirects, and checks that it decodes."""
        for _ in range(MOST_REDIRECTS + 1):
            if url.host not in clients:
                clients[url.host] = Client(self.certificates)
            answer = self._request_with_retries(url, clients[url.host])
            if isinstance(answer, bytes):
                decode(io.BytesIO(answer), least_pixels=1)  # A JPEG is then read whole, but decoded small.
                return answer
            url = answer
        raise BadPhotoError("too many redirects")

    def _request_with_retries(self, url: httpx.URL, client: Client) -> bytes | httpx.URL:
        """Retries transient errors with exponential back-off."""
        host = self.hosts.setdefault(url.host, Host(self.settings.connections_per_host, self.stop))
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(1 + self.settings.retries),
            wait=wait_exponential(BACK_OFF_SECONDS, max=64 * BACK_OFF_SECONDS) + wait_random(0, BACK_OFF_SECONDS),
            sleep=self._wait,
            reraise=True,
        )

        def in_turn() -> bytes | httpx.URL:
            with host.turn():
                return self._request(url, client, host)

        try:
            answer = retrying(in_turn)
        except TransientError:
            host.failures += 1
            raise
        host.failures = 0
        return answer

    def _wait(self, seconds: float) -> None:
        self.stop.wait(seconds)

    def _request(self, url: httpx.URL, client: Client, host: Host) -> bytes | httpx.URL:
        """Makes one request, and returns the content or the URL that it redirects to."""
        try:
            with client.deadline(self.settings.timeout_seconds), self._response(url, client) as response:
                status = f"HTTP {response.status_code}"
                if response.has_redirect_location:
                    return web_url(response.headers["Location"], url)
                if response.status_code in TRANSIENT_STATUSES:
                    host.pause(_seconds_until(response.headers.get("Retry-After", "")))
                    raise TransientError(status)
                if response.status_code != httpx.codes.OK:
                    host.failures = 0
                    raise BadPhotoError(status)
                content = bytearray()
                for piece in response.iter_raw():
                    content += piece
                    if len(content) > self.settings.max_bytes:
                        raise BadPhotoError("too large")
                return bytes(content)
        except httpx.TimeoutException as error:
            raise TransientError("timed out") from error
        except socket.gaierror as error:
            raise TransientError("unknown host") from error
        except httpx.HTTPError as error:
            raise TransientError("bad certificate" if "CERTIFICATE" in str(error) else "connection failed") from error
        except (httpx.InvalidURL, ValueError) as error:
            raise BadPhotoError("not a valid URL") from error

    @contextmanager
    def _response(self, url: httpx.URL, client: Client) -> Iterator[httpx.Response]:
        """Yields the streamed response from the first permitted address that connects. At most three are tried."""
        options: dict[str, Any] = {
            "headers": {"Host": url.netloc.decode()},
            "extensions": {"sni_hostname": url.raw_host.decode(), "trace": client.trace},
            "timeout": self.settings.timeout_seconds,
        }
        *first, last = permitted_addresses(url, self.settings.allowed_networks)
        for address in (*first[:2], last):
            request = client.build_request("GET", url.copy_with(host=address), **options)
            try:
                response = client.send(request, stream=True)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == last:
                    raise
        try:
            yield response
        finally:
            response.close()


def _seconds_until(retry_after: str) -> float:
    """Returns the wait that a Retry-After header asks for. The header holds seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0
