# What forester reads, for the group forester-monitors. Nothing here can change the cluster.
#
#     kubectl apply -f docs/rbac/monitor.yaml
#
# Each role after the first can be left out: forester then says what it could not read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: forester-monitor
rules:
  - apiGroups: [""]
    resources: [namespaces, resourcequotas, events]
    verbs: [get, list, watch]
  - apiGroups: [hnc.x-k8s.io]
    resources: [hierarchyconfigurations, subnamespaceanchors, hncconfigurations, hierarchicalresourcequotas]
    verbs: [get, list, watch]
  # HNC always propagates these two.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch]
  # Read only on demand: for `access`, and for the review of a change that alters access.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    verbs: [get, list, watch]
  # These show whether HNC's webhooks are installed, and in which namespace HNC runs.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: forester-monitor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: forester-monitor}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-monitors}
---
# HNC's Deployment has its flags (excluded namespaces, managed keys) and says whether the manager runs. The
# EndpointSlices say whether its webhook can be reached.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: forester-policy
  namespace: hnc-system
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: forester-policy
  namespace: hnc-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: forester-policy}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-monitors}
---
# Make this list match the resources that your HNCConfiguration names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: forester-propagated
rules:
  - apiGroups: [""]
    resources: [configmaps, limitranges]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: forester-propagated
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: forester-propagated}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-monitors}
---
# Optional, and bound to nobody. forester keeps only a Secret's metadata and type, but RBAC cannot grant access to
# metadata alone: anyone with this role can read EVERY SECRET IN THE CLUSTER with kubectl, tokens included. Without it,
# forester cannot show which Secrets a change copies or overwrites, or which copies have failed. To grant it:
#
#     kubectl create clusterrolebinding forester-secrets --clusterrole=forester-secrets --group=GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: forester-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
