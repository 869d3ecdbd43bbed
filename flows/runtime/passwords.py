"""Fetches a database's password from a Prefect secret block. It is used at once, and passed to no flow or task."""

from model.errors import UserError, first_line
from pipelines.workspace.workspace import Workspace


def password_in(block: str | None) -> str | None:
    """Within a flow, returns the block's value. Without a block, the password is left to the environment."""
    if block is None:
        return None
    from prefect.blocks.system import Secret

    try:
        secret = Secret.load(block.removeprefix("secret/"))
    except ValueError as error:
        raise UserError(
            f"There is no secret block {block!r} ({first_line(error)}). `prefect block ls` lists the blocks. "
            "Make it on the server that runs the flows, or remove password_block."
        ) from error
    # `secret.get()` would parse a text as JSON, and so take the password 48151e62 for a number.
    value = secret.value.get_secret_value()  # type: ignore[union-attr]
    if type(value) not in (str, int):
        raise UserError(f"The secret block {block!r} holds no text. Save the password in it again, as a string.")
    return str(value)


def password_for_command(workspace: Workspace, block: str | None) -> str | None:
    """For a command that runs no flow. It starts a server only if a block is named and none is running."""
    if block is None:
        return None
    from flows.runtime.server import prefect_api

    with prefect_api(workspace):
        return password_in(block)
