# What forester writes, for the group forester-operators. It builds on the roles of monitor.yaml.
#
#     kubectl apply -f docs/rbac/monitor.yaml -f docs/rbac/operator.yaml
#
# Give it only to people whom you would trust with every managed namespace: an operator can delete any of them, or move
# it under one where they are admin, and HNC then copies their RoleBinding into it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: forester-operator
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [create, patch, delete]
  # forester patches, but HNC's webhook allows a move only to someone who may `update`.
  - apiGroups: [hnc.x-k8s.io]
    resources: [hierarchyconfigurations]
    verbs: [create, patch, update, delete]
  - apiGroups: [hnc.x-k8s.io]
    resources: [subnamespaceanchors, hierarchicalresourcequotas]
    verbs: [create, patch, delete]
  - apiGroups: [hnc.x-k8s.io]
    resources: [hncconfigurations]
    verbs: [create, patch]
  # An exception is an annotation on the source object. Make this list match your HNCConfiguration. Secrets are left
  # out, because the reply to a patch can contain the Secret's data.
  - apiGroups: [""]
    resources: [configmaps, limitranges]
    verbs: [patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [patch]
  # Kubernetes lets a user patch one of these, even its annotations, only if they have every permission that it grants.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: forester-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: forester-operator}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-operators}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: forester-operator-monitor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: forester-monitor}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-operators}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: forester-operator-propagated
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: forester-propagated}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-operators}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: forester-operator-policy
  namespace: hnc-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: forester-policy}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-operators}
---
# Lets a plan say which workloads and policies a change affects. Bind it also to whoever runs `forester diff`. Without
# it, a plan warns that this was not checked. Note that a workload's environment variables can contain secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: forester-impact
rules:
  - apiGroups: [""]
    resources: [pods, serviceaccounts]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: forester-operator-impact
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: forester-impact}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: forester-operators}
