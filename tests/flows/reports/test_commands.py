import subprocess

import pytest

from flows.reports.commands import command


@pytest.mark.parametrize("review", ["r1", "-4Bx_q", 'it\'s $HOME `id` !! \\ "*"', "é\r\n\x03'\u202e1", "--undo"])
def test_a_shell_gives_back_the_ids(workspace, review):
    line = command(workspace, "allow", ids=("a b", review))
    assert line.isprintable()
    given = subprocess.check_output(["bash", "-c", f"premise() {{ printf '%s\\0' \"$@\"; }}; {line}"]).decode()
    dashes = ["--"] * review.startswith("-")
    assert given.split("\0")[:-1] == ["allow", "--workspace", str(workspace.root), *dashes, "a b", review]
