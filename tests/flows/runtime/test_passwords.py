"""Passwords in Prefect's secret blocks."""

import pytest
from prefect.blocks.system import Secret
from prefect.settings import PREFECT_API_URL, temporary_settings

from flows.runtime.passwords import password_in
from model.errors import UserError


def test_a_password_that_reads_as_json_is_taken_as_it_is(prefect_server):
    def saved(value):
        Secret(value=value).save("password", overwrite=True)
        return password_in("password")

    passwords = ["48151e62", "1.50", "true", "null", '"quoted"', "[1,2]", " 7", "plain"]
    with temporary_settings({PREFECT_API_URL: prefect_server["PREFECT_API_URL"]}):
        assert list(map(saved, passwords)) == passwords
        assert saved(1234) == "1234"
        with pytest.raises(UserError, match="holds no text"):
            saved({"password": "inside"})
