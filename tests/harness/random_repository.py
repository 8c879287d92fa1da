"""A random forest as files that HNC accepts, and random edits of them."""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from .api import HNC, manifest
from .installation import binding
from .manifests import anchor, full, marked, secret
from .syncing import annotated
from .system import Json


def file_of(item: Json) -> str:
    return "_".join([item["kind"], item["metadata"].get("namespace", ""), item["metadata"]["name"]]) + ".json"


class Repository:
    """`marks` are the annotations that steer a tool. Unless `has_webhooks`, no edit is one that a webhook of HNC could
    refuse, in whatever order it is synced."""

    def __init__(self, seed: int, prefix: str, marks: Sequence[dict[str, str]], has_keys: bool, has_webhooks: bool):
        self.random, self.marks, self.has_keys, self.has_webhooks = random.Random(seed), marks, has_keys, has_webhooks
        self.unused = (f"{prefix}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
        self.names: list[str] = []
        self.files: dict[str, Json] = {}
        for _ in range(6):
            self.add_namespace()
        for number in range(4):
            self.add_source(f"s{number}")

    def put(self, *items: Json) -> None:
        for item in items:
            is_marked = self.marks and self.random.random() < .25
            self.files[file_of(item)] = annotated(item, self.random.choice(self.marks)) if is_marked else item

    def pick(self, kind: str) -> Json | None:
        items = [item for item in self.files.values() if item["kind"] == kind]
        return self.random.choice(items) if items else None

    def labels(self) -> Json | None:
        return {"env": self.random.choice(["dev", "prod"])} if self.has_keys and self.random.random() < .4 else None

    def add_namespace(self) -> None:
        """Without webhooks, nothing would refuse a child whose parent does not exist yet."""
        parents = self.names if self.has_webhooks else self.names[:3]
        name, parent = next(self.unused), self.random.choice(parents) if parents else None
        if parent and self.random.random() < .55:
            self.put(*[marked(name, parent)] * (self.random.random() < .5), anchor(name, parent, self.labels()))
        else:
            self.put(*full(name, parent, self.labels(), cascade=self.random.random() < .25))
        self.names.append(name)

    def add_source(self, name: str = "") -> None:
        name = name or f"s{self.random.randrange(4) if self.has_webhooks else self.random.randrange(10, 10**6)}"
        namespace = self.random.choice(self.names)
        exceptions: list[dict[str, str]] = [{}, {}, {"none": "true"}, {"treeSelect": self.random.choice(self.names)}]
        exception = self.random.choice(exceptions)
        source = (secret(name, namespace, **exception) if name < "s2" else
                  binding(name, "view", self.random.choice(["dev", "sre"]), namespace, "Group"))
        # HNC lets Flux apply a manifest that equals the copy in its place. diff reports that as a Copy all the same.
        self.put(annotated(source, {"example.com/written-for": namespace}))

    def add_namespace_with_content(self) -> None:
        self.add_namespace()
        self.put(manifest("ServiceAccount", "app", self.names[-1]))

    def change_role(self) -> None:
        if old := self.pick("RoleBinding"):
            self.put(old | {"roleRef": old["roleRef"] | {"name": "edit"}})

    def make_full(self) -> None:
        old = self.pick("SubnamespaceAnchor")
        if old and (self.has_webhooks or old["metadata"]["name"] in self.names[3:]):
            del self.files[file_of(old)]
            self.put(*full(old["metadata"]["name"], old["metadata"]["namespace"]))

    def remove_source(self) -> None:
        if old := self.pick(self.random.choice(["Secret", "RoleBinding"])):
            del self.files[file_of(old)]

    def remove_directory(self) -> None:
        """A subnamespace's Namespace can be deleted only after its anchor, which takes a webhook to enforce."""
        name = self.random.choice(self.names if self.has_webhooks else self.names[3:])
        if self.has_webhooks or f"{HNC}/subnamespace-of" not in json.dumps(self.files.get(f"Namespace__{name}.json")):
            self.files = {file: item for file, item in self.files.items() if name not in file}

    def edit_hierarchy(self) -> None:
        old = self.pick("HierarchyConfiguration")
        name = old["metadata"]["namespace"] if old and self.random.random() < .85 else self.random.choice(self.names)
        parent = self.random.choice([None, *self.names])
        self.put(full(name, parent, self.labels(), cascade=self.random.random() < .3)[1])

    def edit_anchor(self) -> None:
        if old := self.pick("SubnamespaceAnchor"):
            del self.files[file_of(old)]
            parent = self.random.choice([old["metadata"]["namespace"], self.random.choice(self.names)])
            self.put(anchor(old["metadata"]["name"], parent, self.labels()))

    def remove_file(self) -> None:
        del self.files[self.random.choice(list(self.files))]

    def edit(self) -> None:
        edits: list[Callable[[], None]] = [self.add_namespace, self.add_namespace_with_content, self.add_source,
                                           self.change_role, self.make_full, self.remove_source, self.remove_directory]
        if self.has_webhooks:
            edits += [self.edit_hierarchy, self.edit_hierarchy, self.edit_anchor, self.remove_file]
        for _ in range(self.random.randint(1, 4)):
            self.random.choice(edits)()

    def write(self, directory: Path) -> dict[str, Json]:
        directory.mkdir()
        for file, item in self.files.items():
            (directory / file).write_text(json.dumps(item))
        return dict(self.files)
