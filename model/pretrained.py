"""Loading published weights from Hugging Face or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager

import transformers

from model.errors import UserError, first_line


@contextmanager
def loading(what: str, remedy: str) -> Iterator[None]:
    """Silences transformers, and turns any failure to load `what` into a UserError that ends with `remedy`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # The hub, its HTTP client and safetensors each have errors of their own.
        raise UserError(f"Cannot load {what} ({first_line(error)}). {remedy}") from error
