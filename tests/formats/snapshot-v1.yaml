# A snapshot of format forester/v1, which every later release must open. Do not edit it.
apiVersion: v1
kind: List
items:
- apiVersion: forester/v1
  kind: Snapshot
  metadata: {name: snapshot}
  fromCluster: true
  partial: true
  quotasInstalled: false
  unread: {secrets: forbidden}
  resources:
  - {name: mice, group: example.com, version: v1, kind: Mouse}
  unreadableNamespaces: [vault]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: hnc-controller-manager, namespace: hnc-system}
  spec:
    template:
      spec:
        containers:
        - name: manager
          args: [--excluded-namespace=kube-system, --managed-namespace-label=env, --managed-namespace-label=team]
- apiVersion: hnc.x-k8s.io/v1alpha2
  kind: HNCConfiguration
  metadata: {name: config, resourceVersion: "1"}
  spec:
    resources:
    - {resource: secrets, mode: Propagate}
    - {resource: mice, group: example.com, mode: Propagate}
- {apiVersion: v1, kind: Namespace, metadata: {name: acme, labels: {env: prod}, resourceVersion: "2"}}
- apiVersion: hnc.x-k8s.io/v1alpha2
  kind: HierarchyConfiguration
  metadata: {name: hierarchy, namespace: acme, resourceVersion: "3"}
  spec: {labels: [{key: env, value: prod}]}
- {apiVersion: example.com/v1, kind: Mouse, metadata: {name: grey, namespace: acme}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: admins, namespace: acme}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
  subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: sre}]
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}, resourceVersion: "4"}}
- apiVersion: hnc.x-k8s.io/v1alpha2
  kind: HierarchyConfiguration
  metadata: {name: hierarchy, namespace: shop, resourceVersion: "5"}
  spec: {parent: acme}
- apiVersion: hnc.x-k8s.io/v1alpha2
  kind: SubnamespaceAnchor
  metadata: {name: web, namespace: shop, resourceVersion: "6", finalizers: [forester/name-not-kept]}
  spec: {labels: [{key: team, value: "007"}]}
  status: {status: Ok}
- {apiVersion: v1, kind: Namespace, metadata: {name: vault}}
- {apiVersion: hnc.x-k8s.io/v1alpha2, kind: HierarchyConfiguration, metadata: {name: hierarchy, namespace: vault}, spec: {parent: shop}}
- apiVersion: v1
  kind: Namespace
  metadata:
    name: web
    labels: {env: prod, team: "007"}
    annotations: {hnc.x-k8s.io/subnamespace-of: shop}
    resourceVersion: "7"
