"""The `tarazu` command. Its options are those of the Python calls."""

from tarazu.cli.running import main, run

__all__ = ["main", "run"]
