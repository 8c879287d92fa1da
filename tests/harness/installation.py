"""The objects that make up an installation of HNC, as far as a client can tell."""

import base64
from dataclasses import dataclass

from .api import HNC, KINDS, RBAC, manifest
from .system import Json, timestamp

UNMANAGED = ["kube-system", "kube-public", "kube-node-lease", "hnc-system"]
POLICY = [
    *(f"--excluded-namespace={name}" for name in UNMANAGED),
    *(f"--managed-namespace-label={key}" for key in ("env", "team", r"acme\.io/.*")),
    *(f"--managed-namespace-annotation={key}" for key in (r"linkerd\.io/inject", r"acme\.io/.*")),
    "--nopropagation-label=cattle.io/creator=norman",
    "--enable-hrq",
]
MANAGER = "hnc-controller-manager", "hnc-system"  # its Deployment's name and namespace
HNC_KINDS = [kind for kind, (version, _) in KINDS.items() if version.startswith(HNC)]
SHORT_NAMES = {"SubnamespaceAnchor": ["subns"], "HierarchicalResourceQuota": ["hrq"]}


@dataclass(frozen=True)
class Variant:
    """A release of HNC, and how it is set up."""

    release: str = ""  # v1.0 or v1.1, which pfnet's fork counts as; empty for the last commit
    stock: bool = False  # with the flags of HNC's default manifest

    def has(self, feature: str) -> bool:
        return {"keys": not self.stock, "quotas": not self.stock and self.release != "v1.0",
                "AllowPropagate": self.release != "v1.0"}[feature]

    def flags(self) -> list[str]:
        present = {"--managed-": self.has("keys"), "--enable-hrq": self.has("quotas"),
                   "--nopropagation-": self.release != "v1.0"}
        left_out = tuple(beginning for beginning, is_there in present.items() if not is_there)
        return [flag for flag in POLICY if not flag.startswith(left_out)]

    def kinds(self) -> list[str]:
        return [kind for kind in HNC_KINDS if kind != "HierarchicalResourceQuota" or self.release != "v1.0"]

    def image(self) -> str:
        return f"hnc-manager:{self.release}.0" if self.release else "hnc-manager"


def crd(kind: str) -> Json:
    """Accepts any fields. As with HNC's own, status is an ordinary field and not a subresource."""
    plural = KINDS[kind][1]
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return manifest("CustomResourceDefinition", f"{plural}.{HNC}", spec={
        "group": HNC, "scope": "Cluster" if kind == "HNCConfiguration" else "Namespaced",
        "names": {"kind": kind, "plural": plural, "shortNames": SHORT_NAMES.get(kind, [])},
        "versions": [{"name": "v1alpha2", "served": True, "storage": True, "schema": schema}]})


def deployment(flags: list[str] = POLICY, namespace: str = "hnc-system", image: str = "hnc-manager") -> Json:
    """Nothing runs it: it is where clients read the policy."""
    labels = {"control-plane": "controller-manager"}
    container = {"name": "manager", "image": image, "command": ["/manager"], "args": flags}
    return manifest("Deployment", MANAGER[0], namespace, labels, spec={
        "replicas": 1, "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}})


def deployment_status(item: Json, is_running: bool) -> Json:
    """What Kubernetes would report for the Deployment, or {} if its status says that already."""
    wanted = item["spec"]["replicas"]
    ready = wanted * is_running
    counts = {"observedGeneration": item["metadata"]["generation"], "replicas": wanted, "updatedReplicas": wanted,
              "readyReplicas": ready, "availableReplicas": ready, "unavailableReplicas": wanted - ready}
    if all(item["status"].get(key, 0) == count for key, count in counts.items()):
        return {}
    available = ready == wanted  # so a Deployment of zero replicas is available
    return counts | {"conditions": [{"type": "Available", "status": str(available), "lastTransitionTime": timestamp(),
                                     "reason": "MinimumReplicas" + ("Available" if available else "Unavailable")}]}


def default_configuration() -> Json:
    """As the controller leaves it when nothing is configured."""
    enforced = [{"group": RBAC, "version": "v1", "resource": resource, "mode": "Propagate"}
                for resource in ("rolebindings", "roles")]
    return manifest("HNCConfiguration", "config", spec={"resources": None}, status={"resources": enforced})


def aggregated_roles() -> list[Json]:
    editable = ["subnamespaceanchors", "hierarchicalresourcequotas"]
    grants = {"view": (["get", "list", "watch"], ["*"]), "edit": (["*"], editable),
              "admin": (["*"], [*editable, "hierarchyconfigurations"])}
    return [manifest("ClusterRole", f"hnc-{role}", labels={f"{RBAC}/aggregate-to-{role}": "true"},
                     rules=[{"apiGroups": [HNC], "resources": resources, "verbs": verbs}])
            for role, (verbs, resources) in grants.items()]


def binding(name: str, role: str, subject: str, namespace: str = "", subject_kind: str = "User") -> Json:
    """Grants a ClusterRole in one namespace, or everywhere."""
    return manifest("RoleBinding" if namespace else "ClusterRoleBinding", name, namespace,
                    roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
                    subjects=[{"apiGroup": RBAC, "kind": subject_kind, "name": subject}])


def webhook_configurations(url: str, ca: bytes, variant: Variant) -> list[Json]:
    def webhook(name: str, path: str, kind: str, deletes: bool = False, subresource: str = "", **more: object) -> Json:
        group, _, version = KINDS[kind][0].rpartition("/")
        rule = {"apiGroups": [group], "apiVersions": [version], "resources": [KINDS[kind][1] + subresource],
                "operations": ["CREATE", "UPDATE"] + ["DELETE"] * deletes}
        return {"name": f"{name}.{HNC}", "clientConfig": {"url": url + path, "caBundle": base64.b64encode(ca).decode()},
                "rules": [rule], "sideEffects": "None", "admissionReviewVersions": ["v1"], **more}

    own = "/validate-hnc-x-k8s-io-v1alpha2-"
    anchors = webhook("subnamespaceanchors", own + "subnamespaceanchors", "SubnamespaceAnchor", deletes=True)
    if variant.release == "v1.0":
        anchors["rules"][0]["operations"].remove("UPDATE")
    # The last commit replaces this one's rule with one for each resource that it propagates. Releases see them all.
    objects = webhook("objects", "/validate-objects", "Role", deletes=True,
                      namespaceSelector={"matchLabels": {f"{HNC}/included-namespace": "true"}})
    if variant.release:
        objects["rules"][0] |= {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "scope": "Namespaced"}
    quotas = [webhook("hierarchicalresourcequotas", own + "hrq", "HierarchicalResourceQuota"),
              webhook("resourcesquotasstatus", own + "resourcequotasstatus", "ResourceQuota", subresource="/status",
                      failurePolicy="Ignore")]
    validating = [
        webhook("namespaces", "/validate-v1-namespace", "Namespace", deletes=True),
        webhook("hierarchyconfigurations", own + "hierarchyconfigurations", "HierarchyConfiguration"),
        webhook("hncconfigurations", own + "hncconfigurations", "HNCConfiguration", deletes=True),
        anchors, objects, *quotas * variant.has("quotas")]
    mutating = [webhook("namespacelabel", "/mutate-namespace", "Namespace", failurePolicy="Ignore")]
    return [manifest("ValidatingWebhookConfiguration", "hnc-validating-webhook-configuration", webhooks=validating),
            manifest("MutatingWebhookConfiguration", "hnc-mutating-webhook-configuration", webhooks=mutating)]
