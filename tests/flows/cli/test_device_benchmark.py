import numpy as np
import pytest

from flows.cli.device_benchmark import CPU, measured
from flows.cli.doctor import doctor
from flows.settings.settings import combine
from model.errors import UserError


@pytest.mark.slow
def test_it_needs_no_workspace_and_compares_a_lower_precision_with_float32(workspace, tiny_encoders, capsys):
    chosen = {"preset": "tiny", "photos.detector": "detr", "encoders.precision": "bfloat16", "engine.device": "cpu"}
    chosen["network.precision"] = "bfloat16"
    doctor(workspace, combine({}, chosen | tiny_encoders), None, benchmark=True)
    said = capsys.readouterr().out
    assert [said.count(words) for words in (": ok", "a second", "It agrees", "nothing to compare")] == [5, 4, 3, 1]


@pytest.mark.parametrize("wrong", [[1.0, -1.0], [1.0, np.nan]])
def test_one_wrong_row_fails_the_check(wrong):
    lines = measured(lambda _: np.array([[1.0, 1.0], wrong]), lambda: lambda _: np.ones((2, 2)), "ab", "texts", CPU)
    with pytest.raises(UserError, match="differs from that in float32"):
        list(lines)
