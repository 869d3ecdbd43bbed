"""Porter's stems of English words, by gensim. Its one file is loaded alone, since the package takes seconds."""

from collections.abc import Callable
from importlib.metadata import distribution
from importlib.util import module_from_spec, spec_from_file_location


def _stemmer() -> Callable[[str], str]:
    spec = spec_from_file_location("porter", str(distribution("gensim").locate_file("gensim/parsing/porter.py")))
    assert spec is not None
    assert spec.loader is not None
    porter = module_from_spec(spec)
    spec.loader.exec_module(porter)
    return porter.PorterStemmer().stem


stem_of = _stemmer()
