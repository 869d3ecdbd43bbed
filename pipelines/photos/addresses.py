"""Checks where a photo URL leads, so that a review cannot make a worker call machines on its own network."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from model.photos.decoding import BadPhotoError

PRIVATE = "refused: private address"
NAT64 = ip_network("64:ff9b::/96")


def web_url(written: str, base: httpx.URL | None = None) -> httpx.URL:
    """Parses an http or https URL, or raises BadPhotoError.

    A URL without a scheme is taken as https. Any user name and password are dropped.
    """
    try:
        url = (base or httpx.URL("https://")).join(written).copy_with(userinfo=b"", fragment=None)
        port = 443 if url.port is None else url.port
        is_whole = bool(url.host) and 0 < port < 2**16
    except (httpx.InvalidURL, ValueError) as error:
        raise BadPhotoError("not a valid URL") from error
    if url.scheme not in ("http", "https"):
        raise BadPhotoError("refused: not http or https")
    if not is_whole:
        raise BadPhotoError("not a valid URL")
    return url


def permitted_addresses(url: httpx.URL, allowed_networks: Sequence[str]) -> list[str]:
    """Resolves the URL's host and returns the IP addresses that may be contacted.

    Connect to these and not to the name, or a second lookup could give another answer.
    """
    found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if permitted := [address for address in addresses if is_permitted(address, allowed_networks)]:
        return permitted
    raise BadPhotoError(PRIVATE)


def is_permitted(written: str, allowed_networks: Sequence[str]) -> bool:
    """Returns whether an IP address is public or lies in one of `allowed_networks`."""
    address = ip_address(written)
    if isinstance(address, IPv6Address):  # Several kinds carry an IPv4 address, which is where they lead.
        translated = IPv4Address(int(address) % 2**32) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if any(address in ip_network(network, strict=False) for network in allowed_networks):
        return True
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)
