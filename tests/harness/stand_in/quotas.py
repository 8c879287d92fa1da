"""The writes that enforce HierarchicalResourceQuotas: a ResourceQuota in each namespace below, and the totals."""

import re
from collections.abc import Iterator
from fractions import Fraction

from ..api import HNC
from ..system import Json
from .forest import Forest
from .state import QUOTAS, RESOURCE_QUOTAS, Write, blank, save, with_metadata, without_empty

GENERATED = f"hrq.{HNC}"
BINARY = {f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)}
DECIMAL = {suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)}


def amount(quantity: object) -> Fraction:
    found = re.fullmatch(r"(.*[\d.])([A-Za-z]*)", str(quantity))
    assert found, f"{quantity} is not a quantity"
    return Fraction(found[1]) * (BINARY | DECIMAL)[found[2]]


def total(quantities: list[str]) -> str:
    value = sum(map(amount, quantities))
    units = DECIMAL | (BINARY if any(each.endswith("i") for each in quantities) else {})
    return next((f"{value / size}{suffix}" for suffix, size in reversed(units.items()) if value and not value % size),
                "0")


def _hard(item: Json) -> Json:
    return (item.get("spec") or {}).get("hard") or {}


def quota_writes(forest: Forest) -> Iterator[Write]:
    quotas = forest.state.by_namespace(QUOTAS)
    used_below: dict[str, list[Json]] = {name: [] for name in forest.nodes}
    for node in forest.nodes.values():
        generated = forest.state.get(RESOURCE_QUOTAS, GENERATED, node.name)
        limits: Json = {}
        for ancestor in forest.ancestry(node):
            used_below[ancestor.name].append(generated.get("status", {}).get("used", {}))
            for quota in quotas[ancestor.name].values():
                limits |= {key: min(limit, limits.get(key, limit), key=amount) for key, limit in _hard(quota).items()}
        if not node.is_terminating:
            yield from _generated_writes(node.name, generated, limits)
    for namespace, usages in used_below.items():
        for quota in quotas[namespace].values():
            used = {key: total([usage[key] for usage in usages if key in usage]) for key in _hard(quota)}
            yield from save(QUOTAS, quota, quota | {"status": without_empty({"hard": _hard(quota), "used": used})})


def _generated_writes(namespace: str, present: Json, limits: Json) -> Iterator[Write]:
    def amounts(hard: Json) -> Json:  # the server rewrites 1000m as 1
        return {key: amount(limit) for key, limit in hard.items()}

    if present and not limits:
        yield Write("DELETE", RESOURCE_QUOTAS, present)
    elif amounts(limits) != amounts(_hard(present)):
        new = with_metadata(present or blank(RESOURCE_QUOTAS, GENERATED, namespace), labels={f"{HNC}/hrq": "true"},
                            annotations={f"propagate.{HNC}/none": "true"})
        yield from save(RESOURCE_QUOTAS, present, new | {"spec": {"hard": limits}})
