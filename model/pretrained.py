"""Loading published weights from Hugging Face or a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from model.errors import UserError, first_line
from model.revisions import name_and_commit

LEAST_VOCABULARY = 10


@contextmanager
def loading(what: str, remedy: str) -> Iterator[None]:
    """Silences transformers, and turns any failure to load `what` into a UserError that ends with `remedy`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # The hub, its HTTP client and safetensors each have errors of their own.
        raise UserError(f"Cannot load {what} ({first_line(error)}). {remedy}") from error


def from_cache_or_hub(load: Callable[..., Any], model: str, **options: Any) -> Any:
    """Asks the hub only for what has never been downloaded, so that a night neither waits for it nor follows it."""
    name, commit = name_and_commit(model)
    if commit:
        options["revision"] = commit
    try:
        return load(name, local_files_only=True, **options)
    except (OSError, ValueError):
        return load(name, **options)


def load_tokenizer(name: str, **options: Any) -> Any:
    """Refuses a model without its vocabulary, for which transformers makes a tokenizer that knows no word."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    if len(tokenizer) - len(tokenizer.all_special_tokens) < LEAST_VOCABULARY:
        raise ValueError("its vocabulary is missing, such as the file tokenizer.json")
    return tokenizer
