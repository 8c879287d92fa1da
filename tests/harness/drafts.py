"""Draft files."""

from pathlib import Path

from .forester import Forester


def draft(forester: Forester, *steps: str, name: str = "draft.yaml") -> Path:
    return forester.write(name, {"apiVersion": "forester/v1", "kind": "Draft", "steps": steps})
