import os
from unittest.mock import patch

import httpx
import pytest
import sqlalchemy as sa

from flows.runtime.server import prefect_api, use_workspaces_home
from pipelines.workspace.workspace import Workspace
from tests.prefect_api import posted


def test_prefects_database_lies_in_a_workspace_whose_path_would_not_fit_a_url(tmp_path):
    workspace = Workspace(tmp_path / "why? 100%41")
    with patch.dict(os.environ):
        os.environ.pop("PREFECT_HOME", None)
        use_workspaces_home(workspace)
        url = sa.make_url(os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"])
    assert url.database == str(workspace.prefect / "prefect.db")


@pytest.mark.slow
def test_our_server_is_closed_to_the_pages_of_other_sites(workspace):
    with patch.dict(os.environ), prefect_api(workspace):
        api = os.environ["PREFECT_API_URL"]
        own = api.removesuffix("/api")
        for origin, allowed in ((own, own), ("https://other.example", None), ("null", None)):
            answer = httpx.get(f"{api}/health", headers={"Origin": origin}, timeout=60)
            assert answer.headers.get("Access-Control-Allow-Origin") == allowed
        assert httpx.post(f"{api}/flows/", json={"name": "unasked"}, timeout=60).status_code == 403
        assert posted(api, "flows/filter") == []
