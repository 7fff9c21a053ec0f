"""Starts a subject from its traits, for subjects that are more than one program."""

import os
import sys
from typing import Any


def launch(base: type, known: dict[str, Any]) -> None:
    """Changes `base` by the traits in $TRAITS, and calls the method that the command names."""
    traits = [known[name] for name in os.environ.get("TRAITS", "").split(",") if name]
    role = sys.argv[1] if len(sys.argv) > 1 else "run"
    getattr(type("Subject", (*traits, base), {})(), role)()
