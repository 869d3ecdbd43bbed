"""Every request here goes to a server that the test has started."""

import gzip
import socket
import ssl
import threading
import time

import pytest
import trustme

from model.photos.decoding import BadPhotoError
from pipelines.photos.addresses import is_permitted, web_url
from pipelines.photos.cache import cached_path
from pipelines.photos.download import download
from pipelines.photos.hosts import MOST_FAILURES
from pipelines.photos.settings import PhotoSection
from tests.web import answer, png, web_server

PHOTO = answer(content=png())


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("pipelines.photos.download.BACK_OFF_SECONDS", 0.001)
    with web_server() as started:
        yield started


@pytest.fixture
def fetch(server, tmp_path):
    def statuses(*paths, base=server.url, **settings):
        urls = [base + path for path in paths]
        failures = download(urls, tmp_path, PhotoSection(**{"allowed_networks": ("127.0.0.1",)} | settings))[1]
        assert [cached_path(tmp_path, url).exists() for url in urls] == [url not in failures for url in urls]
        return [failures.get(url, "ok") for url in urls]

    return statuses


def test_only_failures_are_asked_for_again(server, fetch, tmp_path):
    server.answers = {
        "/a%20b.png?x=1": [PHOTO],
        "/late": [answer(404), PHOTO],
        "/page": [answer(content=b"<p>"), PHOTO],
    }
    paths = "/a b.png?x=1", "/late", "/page"
    assert fetch(*paths) == ["ok", "HTTP 404", "not an image"]
    assert fetch(*paths) == ["ok"] * 3
    assert sorted(server.asked) == ["/a%20b.png?x=1", "/late", "/late", "/page", "/page"]
    assert cached_path(tmp_path, server.url + paths[0]).read_bytes() == png()


def test_passing_failures_are_retried_up_to_the_limit(server, fetch):
    cut_short = answer(content=png()[:20], Content_Length=999)
    server.answers = {"/flaky": [answer(503), cut_short, PHOTO], "/down": [answer(500)], "/forbidden": [answer(403)]}
    assert fetch("/flaky", "/down", "/forbidden", retries=2) == ["ok", "HTTP 500", "HTTP 403"]
    assert [server.asked.count(path) for path in server.answers] == [3, 3, 1]


def test_retry_after_holds_back_every_request_to_the_host(server, fetch):
    times = []

    def noted(send):
        return lambda request: (times.append(time.monotonic()), send(request))

    server.answers = {"/a": [noted(answer(429, Retry_After=1)), noted(PHOTO)], "/b": [noted(PHOTO)]}
    assert fetch("/a", "/b", connections_per_host=1, retries=0) == ["HTTP 429", "ok"]
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("when", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_host_that_asks_for_a_long_pause_is_left_until_the_next_run(server, fetch, when):
    server.answers = {"/a": [answer(503, Retry_After=when)]}
    assert fetch("/a", "/b", connections_per_host=1) == ["host unavailable"] * 2
    assert server.asked == ["/a"]


def test_a_host_that_is_down_is_not_asked_for_every_photo(server, fetch):
    server.answers = {f"/{number}": [answer(502)] for number in range(50)}
    assert fetch(*server.answers, connections_per_host=1, retries=0)[-1] == "host unavailable"
    assert len(server.asked) == MOST_FAILURES


def test_a_host_gets_its_limit_of_requests_at_once_and_no_more(server, fetch):
    together, inside, most = threading.Barrier(3, timeout=30), [], []

    def slowly(request):
        inside.append(request)
        together.wait()
        most.append(len(inside))
        together.wait()
        inside.remove(request)
        PHOTO(request)

    server.answers = {f"/{number}": [slowly] for number in range(9)}
    assert fetch(*server.answers, connections_per_host=3) == ["ok"] * 9
    assert max(most) == 3


def test_size_and_time_are_capped(server, fetch):
    def endless(piece, pause, start=b"HTTP/1.0 200 OK\r\n\r\n"):
        def send(request):
            request.wfile.write(start)
            while True:
                request.wfile.write(piece)
                time.sleep(pause)

        return [send]

    server.answers = {
        "/endless": endless(b"x" * 65536, 0),
        "/pixels": [answer(content=b"GIF89a" + b"\xff\x7f" * 2 + b"\0" * 3 + b",\0\0\0\0\xff\x7f\xff\x7f\0\x02\0;")],
        "/packed": [answer(content=gzip.compress(png()), Content_Encoding="gzip")],
        "/cut": [answer(content=png(size=(900, 900))[:300])],
    }
    assert fetch(*server.answers, max_megabytes=0.2) == ["too large", "too large", "not an image", "damaged"]
    server.answers = {"/drip": endless(b"x", 0.05), "/silent": [lambda request: time.sleep(3)]}
    server.answers["/headers"] = endless(b"x", 0.05, b"HTTP/1.0 200 OK\r\nX: ")
    assert fetch(*server.answers, timeout_seconds=0.3, retries=0) == ["timed out"] * 3


def test_loopback_is_refused_however_it_is_written_unless_allowed(server, fetch):
    for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", "user@127.0.0.1"):
        base = f"http://{host}:{server.server_port}"
        assert fetch("/a", base=base, allowed_networks=()) == ["refused: private address"]
    assert server.asked == []


def test_every_redirect_is_checked(server, fetch, tmp_path):
    (tmp_path / "local.png").write_bytes(png())
    with web_server("127.0.0.2") as inner:
        inner.answers = {"/a": [PHOTO]}
        targets = {"/near": "a", "/in": f"{inner.url}/a", "/file": (tmp_path / "local.png").as_uri(), "/loop": "/loop"}
        server.answers = {path: [answer(302, Location=target)] for path, target in targets.items()} | {"/a": [PHOTO]}
        assert fetch(*targets) == ["ok", "refused: private address", "refused: not http or https", "too many redirects"]
        assert inner.asked == []
        assert fetch("/in", allowed_networks=("127.0.0.0/30",)) == ["ok"]


def test_the_address_that_was_checked_is_the_one_connected_to(server, fetch, monkeypatch):
    """The name's second answer would be an address that is not allowed."""
    look_up, answers = socket.getaddrinfo, ["127.0.0.1", "127.0.0.2"]

    def rebinding(host, *arguments, **options):
        return look_up(answers.pop(0) if host in ("localhost", b"localhost") else host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", rebinding)
    hosts = []
    server.answers = {"/a": [lambda request: (hosts.append(request.headers["Host"]), PHOTO(request))]}
    assert fetch("/a", base=f"http://localhost:{server.server_port}") == ["ok"]
    assert (hosts, answers) == ([f"localhost:{server.server_port}"], ["127.0.0.2"])


def test_https_checks_the_certificate_against_the_name(fetch, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with web_server(tls=tls) as secure:
        secure.answers = {"/a": [PHOTO]}
        assert fetch("/a", base=f"//localhost:{secure.server_port}") == ["ok"]
        assert fetch("/a", base=f"https://127.0.0.1:{secure.server_port}") == ["bad certificate"]


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "::",
        "fd00::1",
        "fe80::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "2002:a00:1::",
    ],
)
def test_which_addresses_are_private(address):
    """Arithmetic alone: nothing is requested."""
    assert not is_permitted(address, ())
    assert is_permitted(address, ("0.0.0.0/0", "::/0"))
    assert all(is_permitted(public, ()) for public in ("11.0.0.1", "2600::1", "64:ff9b::11.0.0.1"))


@pytest.mark.parametrize("url", ["http://", "//", "http://localhost:99999/", "http://xn--/", "http://a\nb/"])
def test_a_broken_url_has_a_status(url):
    with pytest.raises(BadPhotoError, match="not a valid URL"):
        web_url(url)
