import os
from unittest.mock import patch

import sqlalchemy as sa

from flows.runtime.server import use_workspaces_home
from pipelines.workspace.workspace import Workspace


def test_prefects_database_lies_in_a_workspace_whose_path_would_not_fit_a_url(tmp_path):
    workspace = Workspace(tmp_path / "why? 100%41")
    with patch.dict(os.environ):
        os.environ.pop("PREFECT_HOME", None)
        use_workspaces_home(workspace)
        url = sa.make_url(os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"])
    assert url.database == str(workspace.prefect / "prefect.db")
