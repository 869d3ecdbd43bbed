import pytest

from tests.fuzz.__main__ import fuzz
from tests.fuzz.cases import case_of
from tests.fuzz.child import Caps, outcomes
from tests.fuzz.planted import faulty_reader


def test_a_handful_of_cases_pass_and_can_be_made_again(capsys):
    assert fuzz(1, range(4, 9), Caps(seconds=120)) == 0
    assert "0 crashed, 0 hung, 0 over memory" in capsys.readouterr().out
    assert case_of(1, 4) == case_of(1, 4) != case_of(2, 4)


def test_a_planted_crash_fails_the_run_and_says_how_to_repeat_it(capsys):
    assert fuzz(1, range(3, 4), Caps(seconds=120), perform=int) == 1
    assert "crashed: literals, --seed 1 --first 3 --cases 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("faults", "caps", "verdicts"),
    [
        (["none", "refusal", "bug", "death", "greed"], Caps(120, 100), "read,refused,crashed,crashed,over memory"),
        (["loop"], Caps(seconds=0.05), "hung"),
    ],
)
def test_each_planted_fault_gets_its_verdict(faults, caps, verdicts):
    assert [outcome.verdict for outcome in outcomes(faulty_reader, faults, caps)] == verdicts.split(",")
