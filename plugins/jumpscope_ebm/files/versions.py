"""Tells a cache when a file has changed."""

from pathlib import Path


def version(path: Path | str) -> tuple[object, ...]:
    """Empty for a file that cannot be reached; its reader then says why."""
    try:
        status = Path(path).expanduser().stat()
    except (OSError, RuntimeError, ValueError):
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size
