"""Requests to a Prefect server that a test has started."""

from prefect.client.base import PrefectHttpxSyncClient


def posted(api, path, body=None):
    """Prefect's client fetches the CSRF token that our server asks for."""
    with PrefectHttpxSyncClient(base_url=api, enable_csrf_support=True, timeout=60) as client:
        return client.post(f"/{path}", json=body).json()
