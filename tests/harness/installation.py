"""The objects that make up an installation of HNC, as far as a client can tell."""

import base64

from .api import HNC, KINDS, RBAC, manifest
from .system import Json

UNMANAGED = ["kube-system", "kube-public", "kube-node-lease", "hnc-system"]
POLICY = [
    *(f"--excluded-namespace={name}" for name in UNMANAGED),
    *(f"--managed-namespace-label={key}" for key in ("env", "team", r"acme\.io/.*")),
    *(f"--managed-namespace-annotation={key}" for key in (r"linkerd\.io/inject", r"acme\.io/.*")),
    "--nopropagation-label=cattle.io/creator=norman",
    "--enable-hrq",
]
HNC_KINDS = [kind for kind, (version, _) in KINDS.items() if version.startswith(HNC)]
SHORT_NAMES = {"SubnamespaceAnchor": ["subns"], "HierarchicalResourceQuota": ["hrq"]}


def crd(kind: str) -> Json:
    """Accepts any fields. As with HNC's own, status is an ordinary field and not a subresource."""
    plural = KINDS[kind][1]
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return manifest("CustomResourceDefinition", f"{plural}.{HNC}", spec={
        "group": HNC, "scope": "Cluster" if kind == "HNCConfiguration" else "Namespaced",
        "names": {"kind": kind, "plural": plural, "shortNames": SHORT_NAMES.get(kind, [])},
        "versions": [{"name": "v1alpha2", "served": True, "storage": True, "schema": schema}]})


def deployment(flags: list[str] = POLICY, namespace: str = "hnc-system") -> Json:
    """Nothing runs it: it is where clients read the policy."""
    labels = {"control-plane": "controller-manager"}
    container = {"name": "manager", "image": "hnc-manager", "command": ["/manager"], "args": flags}
    return manifest("Deployment", "hnc-controller-manager", namespace, labels, spec={
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}})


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


def webhook_configurations(url: str, ca: bytes) -> list[Json]:
    def webhook(name: str, path: str, kind: str, deletes: bool = False, subresource: str = "", **more: object) -> Json:
        group, _, version = KINDS[kind][0].rpartition("/")
        rule = {"apiGroups": [group], "apiVersions": [version], "resources": [KINDS[kind][1] + subresource],
                "operations": ["CREATE", "UPDATE"] + ["DELETE"] * deletes}
        return {"name": f"{name}.{HNC}", "clientConfig": {"url": url + path, "caBundle": base64.b64encode(ca).decode()},
                "rules": [rule], "sideEffects": "None", "admissionReviewVersions": ["v1"], **more}

    own = "/validate-hnc-x-k8s-io-v1alpha2-"
    validating = [
        webhook("namespaces", "/validate-v1-namespace", "Namespace", deletes=True),
        webhook("hierarchyconfigurations", own + "hierarchyconfigurations", "HierarchyConfiguration"),
        webhook("subnamespaceanchors", own + "subnamespaceanchors", "SubnamespaceAnchor", deletes=True),
        webhook("hncconfigurations", own + "hncconfigurations", "HNCConfiguration", deletes=True),
        webhook("hierarchicalresourcequotas", own + "hrq", "HierarchicalResourceQuota"),
        webhook("resourcesquotasstatus", own + "resourcequotasstatus", "ResourceQuota", subresource="/status",
                failurePolicy="Ignore"),
        # The controller replaces this one's rule with one for each resource that it propagates.
        webhook("objects", "/validate-objects", "Role", deletes=True,
                namespaceSelector={"matchLabels": {f"{HNC}/included-namespace": "true"}})]
    mutating = [webhook("namespacelabel", "/mutate-namespace", "Namespace", failurePolicy="Ignore")]
    return [manifest("ValidatingWebhookConfiguration", "hnc-validating-webhook-configuration", webhooks=validating),
            manifest("MutatingWebhookConfiguration", "hnc-mutating-webhook-configuration", webhooks=mutating)]
