"""`make bench` times every command and deployment, or says why not."""

import shlex

import typer

from benchmarks.commands import COMMANDS, NOT_TIMED, deployments
from flows.cli.app import app
from flows.cli.deployments import FLOWS


def test_every_command_is_timed_with_options_that_it_has():
    commands = typer.main.get_command(app).commands
    lines = list(map(shlex.split, COMMANDS.values()))
    assert sorted([*{name for name, *_ in lines}, *NOT_TIMED]) == sorted(commands)
    for name, *words in lines:
        options = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options


def test_every_deployment_is_timed():
    assert deployments() == {name: f"{flow.fn.__module__}.{flow.fn.__name__}" for name, flow in FLOWS.items()}
