"""What the manager's flags say."""

import re


class Policy:
    def __init__(self, flags: list[str]):
        def values(name: str) -> list[str]:
            return [flag.partition("=")[2] for flag in flags if flag.partition("=")[0] == f"--{name}"]

        self._excluded = values("excluded-namespace")
        self._included = (values("included-namespace-regex") or [".*"])[-1]
        self._keys = {"labels": values("managed-namespace-label"),
                      "annotations": values("managed-namespace-annotation")}
        self.no_propagation_labels = [tuple(pair.split("=", 1)) for pair in values("nopropagation-label")]
        self.enforces_quotas = "--enable-hrq" in flags

    def manages(self, namespace: str) -> bool:
        return namespace not in self._excluded and bool(re.fullmatch(self._included, namespace))

    def manages_key(self, field: str, key: str) -> bool:
        """`field` is labels or annotations."""
        return any(re.fullmatch(pattern, key) for pattern in self._keys[field])
