"""Sends the requests of a sync by kubectl, Flux or Argo CD, and lets HNC finish between two writes.

Flux and Argo CD are not run. Their requests are replayed from their source: fluxcd/pkg (ssa) and
fluxcd/kustomize-controller, and argoproj/gitops-engine (pkg/sync). This shares no code with forester.
"""

import itertools
import json
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from .api import HNC, Api, Reply, path_of
from .random_repository import file_of
from .syncing import annotated
from .system import Json

Files = dict[str, Json]
FLUX, ARGO = "kustomize.toolkit.fluxcd.io/", "argocd.argoproj.io/"


def path_to(item: Json) -> str:
    return path_of(item["kind"], item["metadata"]["name"], item["metadata"].get("namespace", ""))


def annotation(item: Json, key: str) -> str:
    return str(item.get("metadata", {}).get("annotations", {}).get(key, ""))


def most_destructive_first(items: Iterable[Json]) -> list[Json]:
    """For the tools that promise no order of pruning."""
    return sorted(items, key=lambda item: (item["kind"] != "SubnamespaceAnchor", item["kind"] != "Namespace",
                                           file_of(item)))


class Tool:
    """As it stands, kubectl: apply, retry what is refused, and then prune likewise."""

    name = "kubectl"
    marks: list[dict[str, str]] = []

    def __init__(self, api: Api, kubectl: list[str | Path], directory: Path, settle: Callable[[], object]):
        self.api, self.command, self.directory, self.settle = api, kubectl, directory, settle
        self.applied: Files = {}
        directory.mkdir()

    def rendered(self, item: Json) -> Json:
        return item

    def live(self, item: Json) -> Json:
        return self.api.call("GET", path_to(item), tolerate=(404,))

    def kubectl(self, words: list[str], items: list[Json]) -> list[Json]:
        """Returns those that are refused."""
        for item in items:
            (self.directory / file_of(item)).write_text(json.dumps(self.rendered(item)))
        result = subprocess.run([*self.command, *words, *(f"-f={self.directory / file_of(item)}" for item in items)],
                                text=True, capture_output=True, timeout=120)
        if any(not line.endswith(" unchanged") for line in result.stdout.splitlines()) or not result.stdout:
            self.settle()
        if len(items) == 1:
            return items * bool(result.returncode)
        return [item for item in items if f'/{file_of(item)}"' in result.stderr]

    def apply_one(self, item: Json) -> bool:
        return not self.kubectl(["apply", "--validate=false"], [item])

    def apply(self, items: list[Json]) -> list[Json]:
        """Returns those that are refused. To save time, one kubectl takes a run of those that should change nothing."""
        refused = []
        for is_same, group in itertools.groupby(items, lambda item: self.applied.get(file_of(item)) == item
                                                and bool(self.live(item))):
            if is_same:
                refused += self.kubectl(["apply", "--validate=false"], list(group))
            else:
                refused += [item for item in group if not self.apply_one(item)]
        self.applied |= {file_of(item): item for item in items if item not in refused}
        return refused

    def delete(self, item: Json) -> bool:
        status = self.api.request("DELETE", path_to(item)).status
        if status < 300:
            self.settle()
        return status < 300 or status == 404

    def install(self, files: Files) -> bool:
        """Creates the base, whatever its marks say."""
        self.applied = dict(files)
        return not self.kubectl(["apply", "--validate=false"], list(files.values()))

    def sync(self, new: Files, old: Files) -> list[Json]:
        """Returns what is still refused when the tool gets no further."""
        def retry(send: Callable[[list[Json]], list[Json]], items: list[Json]) -> list[Json]:
            while items and (refused := send(items)) != items:
                items = refused
            return items

        applying = sorted(new.values(), key=lambda item: (item["kind"] != "Namespace", file_of(item)))
        refused = retry(self.apply, applying)
        pruning = most_destructive_first(old[file] for file in old.keys() - new.keys())
        return refused + retry(lambda items: [item for item in items if not (self.is_copy(item) or self.delete(item))],
                               pruning)

    def is_copy(self, item: Json) -> bool:
        return f"{HNC}/inherited-from" in self.live(item).get("metadata", {}).get("labels", {})


class RetryingTool(Tool):
    def attempt(self, new: Files, stale: list[Json]) -> list[Json]:
        """Returns what was refused."""
        raise NotImplementedError

    def sync(self, new: Files, old: Files) -> list[Json]:
        stale = [old[file] for file in old.keys() - new.keys()]
        outcomes: list[list[Json]] = []
        while (refused := self.attempt(new, stale)) and outcomes.count(refused) < 2:
            outcomes.append(refused)
        return refused


class Flux(RetryingTool):
    name = "flux"
    marks = [{FLUX + "prune": "disabled"}, {FLUX + "force": "enabled"}, {FLUX + "force": "enabled"},
             {FLUX + "reconcile": "disabled"}, {FLUX + "ssa": "IfNotPresent"}]
    first_kinds = ["Namespace", "ServiceAccount", "Role", "RoleBinding", "ConfigMap", "Secret"]

    def rendered(self, item: Json) -> Json:
        return item | {"metadata": item["metadata"] | {"labels": {FLUX + "name": "forest", FLUX + "namespace": "flux"}}}

    def sort_key(self, item: Json) -> tuple[int, str, str, str]:
        rank = self.first_kinds.index(item["kind"]) if item["kind"] in self.first_kinds else len(self.first_kinds)
        return rank, item["kind"], item["metadata"].get("namespace", ""), item["metadata"]["name"]

    def patch(self, item: Json, more: str = "") -> Reply:
        return self.api.request("PATCH", f"{path_to(item)}?fieldManager=kustomize-controller&force=true{more}",
                                self.rendered(item))

    def install(self, files: Files) -> bool:
        return all([self.patch(item).status < 300 for item in files.values()])

    def dry_run(self, item: Json) -> bool | None:
        """Whether the object would change; None if it is refused."""
        def content(stored: Json) -> Json:
            return stored | {"status": None,
                             "metadata": [stored.get("metadata", {}).get(key) for key in ("labels", "annotations")]}

        live = self.live(item)
        if "disabled" in (annotation(each, FLUX + "reconcile") for each in (item, live)) or (
                live and annotation(item, FLUX + "ssa") == "IfNotPresent"):
            return False
        reply = self.patch(item, "&dryRun=All")
        if live and reply.status in (409, 422) and any(annotation(each, FLUX + "force") for each in (item, live)):
            if not self.delete(item):
                return None
            live, reply = {}, self.patch(item, "&dryRun=All")
        return content(reply.body) != content(live) if reply.status < 300 else None

    def is_prunable(self, item: Json) -> bool:
        live = self.live(item)
        return FLUX + "name" in live.get("metadata", {}).get("labels", {}) and "disabled" not in (
            annotation(live, FLUX + "prune"), annotation(live, FLUX + "reconcile"))

    def attempt(self, new: Files, stale: list[Json]) -> list[Json]:
        for is_first_stage in True, False:
            stage = sorted((item for item in new.values() if (item["kind"] == "Namespace") == is_first_stage),
                           key=self.sort_key)
            changes = [self.dry_run(item) for item in stage]
            if None in changes:
                return [item for item, change in zip(stage, changes) if change is None]
            for item in itertools.compress(stage, changes):
                if self.patch(item).status >= 300:
                    return [item]
                self.settle()
        return [item for item in sorted(stale, key=self.sort_key, reverse=True)
                if self.is_prunable(item) and not self.delete(item)]


class ArgoCD(RetryingTool):
    name = "argocd"
    marks = [*({ARGO + "sync-wave": wave} for wave in ("-1", "1", "1", "2")),
             {ARGO + "sync-options": "Prune=false"}, {ARGO + "sync-options": "PruneLast=true"}]
    first_kinds = ["Namespace", "ServiceAccount", "Secret", "ConfigMap", "Role", "RoleBinding"]

    def rendered(self, item: Json) -> Json:
        return annotated(item, {ARGO + "tracking-id": file_of(item)})

    def apply_one(self, item: Json) -> bool:
        if item["kind"] == "RoleBinding" and (not self.api.get("Namespace", item["metadata"]["namespace"])
                                              or self.kubectl(["auth", "reconcile"], [item])):
            return False
        return super().apply_one(item)

    def sort_key(self, item: Json) -> tuple[int, str, str]:
        rank = self.first_kinds.index(item["kind"]) if item["kind"] in self.first_kinds else len(self.first_kinds)
        return rank, item["metadata"]["name"], file_of(item)

    def waves(self, new: Files, pruning: Files) -> dict[str, int]:
        waves = {file: int(annotation(item, ARGO + "sync-wave") or 0) for file, item in (new | pruning).items()}
        last = max(0, *waves.values())
        ascending = sorted({waves[file] for file in pruning})
        swapped = dict(zip(ascending, reversed(ascending)))
        for file, live in pruning.items():
            waves[file] = last + 1 if "PruneLast" in annotation(live, ARGO + "sync-options") else swapped[waves[file]]
        for file, item in new.items():
            if (namespace := f"Namespace__{item['metadata'].get('namespace')}.json") in new:
                waves[namespace] = min(waves[namespace], waves[file])
        return waves

    def attempt(self, new: Files, stale: list[Json]) -> list[Json]:
        pruning = {file_of(item): live for item in stale
                   if annotation(live := self.live(item), ARGO + "tracking-id") == file_of(item)}
        waves = self.waves(new, pruning)
        for wave in sorted(set(waves.values())):
            due = [item for item in stale if waves.get(file_of(item)) == wave
                   and annotation(pruning[file_of(item)], ARGO + "sync-options") != "Prune=false"]
            if refused := ([item for item in most_destructive_first(due) if not self.delete(item)] or self.apply(
                    sorted((new[file] for file in new if waves[file] == wave), key=self.sort_key))):
                return refused
        return []


TOOLS = [Tool, Flux, ArgoCD]
