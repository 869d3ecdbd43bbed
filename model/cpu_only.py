"""Whether engine.device keeps this process off the GPU. It is apart from device.py, since that imports torch."""

_is_forced = False


def force_cpu(is_forced: bool) -> None:
    global _is_forced
    _is_forced = is_forced


def is_cpu_forced() -> bool:
    return _is_forced
