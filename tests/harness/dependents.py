"""Workloads and policies that depend on a namespace's objects or labels, and what a plan says about them."""

from .api import HNC, manifest
from .system import Json

ENFORCE = "pod-security.kubernetes.io/enforce"
ADMISSION = "admissionregistration.k8s.io/v1"
CONTAINER = {"name": "app", "image": "app:1"}


def pod_spec(container: Json | None = None, **fields: object) -> Json:
    return {"containers": [CONTAINER | (container or {})], **fields}


def using_secret(name: str) -> Json:
    return pod_spec({"envFrom": [{"secretRef": {"name": name}}]})


def workload(kind: str, name: str, namespace: str, pod: Json, **metadata: object) -> Json:
    labels = {"app": name}
    job = {"template": {"spec": pod | {"restartPolicy": "Never"}}}
    version, spec = {
        "Pod": ("v1", pod), "Job": ("batch/v1", job),
        "CronJob": ("batch/v1", {"schedule": "@daily", "jobTemplate": {"spec": job}}),
    }.get(kind, ("apps/v1", {"selector": {"matchLabels": labels},
                             "template": {"metadata": {"labels": labels}, "spec": pod}}))
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace, **metadata},
            "spec": spec}


def within(ancestor: str) -> Json:
    return {"matchExpressions": [{"key": f"{ancestor}.tree.{HNC}/depth", "operator": "Exists"}]}


def network_policy(name: str, namespace: str, ingress: Json | None = None, egress: Json | None = None) -> Json:
    """Each direction is given as a namespaceSelector."""
    rules: Json = {
        direction: [{field: [{"namespaceSelector": selector}]}]
        for direction, field, selector in [("ingress", "from", ingress), ("egress", "to", egress)] if selector}
    return manifest("NetworkPolicy", name, namespace, spec={"podSelector": {}, **rules})


def webhook(name: str, selector: Json, kind: str = "MutatingWebhookConfiguration", domain: str = "acme.io") -> Json:
    """It has no rules, so it is never called."""
    return manifest(kind, name, webhooks=[{
        "name": f"{name}.{domain}", "namespaceSelector": selector, "sideEffects": "None",
        "admissionReviewVersions": ["v1"], "clientConfig": {"service": {"name": name, "namespace": "default"}}}])


def policy_binding(name: str, selector: Json) -> Json:
    """Its policy does not exist, so it refuses nothing."""
    return {"apiVersion": ADMISSION, "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": name},
            "spec": {"policyName": name, "validationActions": ["Audit"],
                     "matchResources": {"namespaceSelector": selector}}}


def messages(plan: Json, *codes: str) -> list[str]:
    return [finding["message"] for finding in plan["findings"] if finding["code"] in codes]
