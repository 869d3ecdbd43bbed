import gc
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

from model.spared_imports import as_if_missing, without_collecting


def test_a_package_is_missing_only_meanwhile_and_only_for_this_thread(tmp_path, monkeypatch):
    for name in ("spared_here", "spared_there"):
        (tmp_path / f"{name}.py").write_text(f"NAME = {name!r}")
    monkeypatch.syspath_prepend(tmp_path)
    with as_if_missing("spared_here", "spared_there"), ThreadPoolExecutor(1) as thread:
        with pytest.raises(ModuleNotFoundError):
            import_module("spared_here")
        assert thread.submit(import_module, "spared_there").result().NAME == "spared_there"
    assert import_module("spared_here").NAME == "spared_here"


def test_garbage_is_collected_again_after_a_load_that_failed():
    with pytest.raises(OSError, match="False"), without_collecting():
        raise OSError(gc.isenabled())
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, 0)
