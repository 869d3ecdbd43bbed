"""The errors that users see without a traceback."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause and the remedy."""


class StageError(Exception):
    """A stage failed through no fault of the user's, so trying again may help."""


def first_line(error: BaseException) -> str:
    """Of a library's error, whose other lines are for its own developers."""
    return str(error).strip().partition("\n")[0]


def require_format(what: str, found: int, supported: int) -> None:
    if found > supported:
        raise UserError(
            f"{what} has format version {found}, and this premise-rank reads up to {supported}. "
            "Upgrade premise-rank; nothing was changed."
        )
