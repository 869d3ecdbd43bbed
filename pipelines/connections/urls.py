"""Tells the URLs of databases and object stores from paths. It imports little, for the command line."""

import os
import re
from pathlib import Path

# The scheme as users write it, and the database that it means. MariaDB is reached as MySQL.
DATABASES = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
}
SQLITE = "sqlite:///"
SCHEME = re.compile(r"(?:jdbc:)?([a-z][a-z0-9]+)(?:\+\w+)?://", re.IGNORECASE)
# A URL that lacks a slash, or libpq's `host=... password=...`. Neither must be taken for a path.
MISTYPED = re.compile(
    r"\s*(jdbc:)?(postgres\w*|mysql|mariadb|sqlite|s3)(\+\w+)?:(?!//)|(.*[\s;])?(host|password)=", re.IGNORECASE
)
# A user's name may hold an @, and a password anything.
PASSWORD = re.compile(
    r"(:/+[^/:\s]*:).*(?=@)|((?:[?&]\w*(?:password|passwd|pwd|secret\w*|token)|\bpassword)\s*=)[^&]*", re.IGNORECASE
)


def scheme_of(address: str) -> str | None:
    found = SCHEME.match(address.strip())
    return found[1].lower() if found else None


def database_of(address: str) -> str | None:
    """Returns postgresql, mysql or sqlite, or None if the address is no database's."""
    return DATABASES.get(scheme_of(address) or "")


def is_object_store(address: str) -> bool:
    return scheme_of(address) == "s3"


def absolute(address: str, base: Path | None = None) -> str:
    """Makes a path absolute, also in a SQLite URL. Links are not resolved, so that `latest` is followed anew."""
    if address.startswith(SQLITE):
        return SQLITE + absolute(address.removeprefix(SQLITE), base)
    if scheme_of(address) or MISTYPED.match(address):
        return address.strip()
    return os.path.abspath((base or Path()) / os.path.expanduser(address))  # noqa: PTH100, PTH111


def without_password(text: str) -> str:
    return PASSWORD.sub(lambda found: f"{found[1] or found[2]}***", text)


def checked(address: str, section: str) -> str:
    """Validates a setting. An address with a password is refused, since settings are saved, logged and shown."""
    scheme = scheme_of(address)
    if scheme is None and MISTYPED.match(address):
        raise ValueError("write a URL such as postgresql://USER@HOST:PORT/DATABASE, without the password")
    if scheme is None or scheme == "sqlite":
        if scheme and (not address.startswith(SQLITE) or re.search(r"\?\w+=", address)):
            raise ValueError("write a SQLite file as sqlite:///shop.db or sqlite:////absolute/path.db, with no options")
        return address
    if scheme != "s3" and scheme not in DATABASES:
        raise ValueError(f"{scheme}:// is not supported; use a path, postgresql://, mysql://, sqlite:/// or s3://")
    if without_password(address) != address:
        if scheme == "s3":
            raise ValueError("take the keys out of the URL, and put them in the AWS_* variables")
        raise ValueError(
            f"take the password out of the URL, and put it in the variable {password_variable(section)}, "
            f"or in a Prefect secret block that {section}.password_block names"
        )
    if not re.match(r"[^/]+//[^/?]+" if scheme == "s3" else r"[^?]+//[^/?]*/[^/?]+", address):
        raise ValueError("use s3://BUCKET/PATH" if scheme == "s3" else f"use {scheme}://USER@HOST:PORT/DATABASE")
    return address


def password_variable(section: str) -> str:
    return f"PREMISE_{section.upper()}_PASSWORD"
