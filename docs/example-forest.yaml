# The forest that `forester --demo` opens: two companies on one cluster, with one of each problem.
# It contains only what people write. forester works out what HNC would add: subnamespaces, copies, labels, conditions.
#
# The cluster, and HNC's policy
#
apiVersion: v1
kind: Namespace
metadata: {name: default}
---
apiVersion: v1
kind: Namespace
metadata: {name: kube-node-lease}
---
apiVersion: v1
kind: Namespace
metadata: {name: kube-public}
---
apiVersion: v1
kind: Namespace
metadata: {name: kube-system}
---
apiVersion: v1
kind: Namespace
metadata: {name: hnc-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: hnc-controller-manager, namespace: hnc-system}
spec:
  replicas: 1
  selector: {matchLabels: {control-plane: controller-manager}}
  template:
    metadata: {labels: {control-plane: controller-manager}}
    spec:
      containers:
      - name: manager
        image: gcr.io/k8s-staging-multitenancy/hnc-manager:v1.1.0
        command: [/manager]
        args:
        - --excluded-namespace=kube-system
        - --excluded-namespace=kube-public
        - --excluded-namespace=kube-node-lease
        - --excluded-namespace=hnc-system
        - --managed-namespace-label=env
        - --managed-namespace-label=team
        - --managed-namespace-label=acme\.io/.*
        - --managed-namespace-annotation=linkerd\.io/inject
        - --managed-namespace-annotation=acme\.io/.*
        - --enable-hrq
status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HNCConfiguration
metadata: {name: config}
spec:
  resources:
  - {resource: secrets, mode: Propagate}
  - {group: networking.k8s.io, resource: networkpolicies, mode: Propagate}
  - {resource: limitranges, mode: Propagate}
  - {resource: configmaps, mode: AllowPropagate}
---
#
# acme
#
apiVersion: v1
kind: Namespace
metadata: {name: acme}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: acme}
spec:
  labels: [{key: env, value: prod}]
  annotations: [{key: acme.io/billing-account, value: ac-4100}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: acme-admins, namespace: acme}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: acme-sre}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: auditors, namespace: acme}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: acme-security}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all, namespace: acme}
spec: {podSelector: {}, policyTypes: [Ingress]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: acme}
spec:
  limits: [{type: Container, defaultRequest: {cpu: 100m, memory: 128Mi}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: wildcard-tls
  namespace: acme
  annotations: {propagate.hnc.x-k8s.io/treeSelect: "!previews"}
type: kubernetes.io/tls
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ca-bundle
  namespace: acme
  annotations: {propagate.hnc.x-k8s.io/all: "true"}
data: {issuer: acme-root-ca}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pci-rules
  namespace: acme
  annotations: {propagate.hnc.x-k8s.io/select: "acme.io/tier=gold"}
data: {retention: 400d}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: org-notes
  namespace: acme
  annotations: {propagate.hnc.x-k8s.io/none: "true"}
data: {runbook: https://wiki.acme.example/sre}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchicalResourceQuota
metadata: {name: compute, namespace: acme}
spec:
  hard: {cpu: "48", memory: 192Gi}
status:
  hard: {cpu: "48", memory: 192Gi}
  used: {cpu: "28", memory: 95Gi}
---
#
# acme > shop. Try moving it under globex: HNC accepts that, and the review shows what follows from it.
#
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: shop}
spec:
  parent: acme
  labels: [{key: team, value: shop}]
  annotations: [{key: linkerd.io/inject, value: enabled}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: deployer, namespace: shop}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [get, list, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: deployer, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}
subjects: [{kind: ServiceAccount, name: runner, namespace: ci}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: shop-developers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-devs}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: payments, namespace: shop}
spec:
  labels: [{key: acme.io/tier, value: gold}]
---
apiVersion: v1
kind: Secret
metadata: {name: gateway-key, namespace: payments}
type: Opaque
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: payments-oncall, namespace: payments}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: payments-oncall}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: payments}
status: {used: {cpu: "1", memory: 2Gi}}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: web, namespace: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: registry, namespace: web}
type: kubernetes.io/dockerconfigjson
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: allow-ingress, namespace: web}
spec:
  podSelector: {}
  ingress: [{from: [{namespaceSelector: {matchLabels: {team: platform}}}]}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: web}
status: {used: {cpu: "2", memory: 3Gi}}
---
#
# acme > data, whose quota is nearly full
#
apiVersion: v1
kind: Namespace
metadata: {name: data}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: data}
spec:
  parent: acme
  labels: [{key: team, value: data}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: data-engineers, namespace: data}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: data-eng}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchicalResourceQuota
metadata: {name: compute, namespace: data}
spec:
  hard: {cpu: "20", memory: 96Gi}
status:
  hard: {cpu: "20", memory: 96Gi}
  used: {cpu: 19500m, memory: 76Gi}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: feature-store
  namespace: data
  annotations: {propagate.hnc.x-k8s.io/treeSelect: "ml"}
data: {endpoint: features.warehouse:6566}
---
# A misspelt name: HNC accepts it, and the object goes nowhere.
apiVersion: v1
kind: ConfigMap
metadata:
  name: brokers
  namespace: data
  annotations: {propagate.hnc.x-k8s.io/treeSelect: "wharehouse"}
data: {servers: broker.kafka:9092}
---
# A finalizer keeps an object from propagating.
apiVersion: v1
kind: Secret
metadata:
  name: lake-credentials
  namespace: data
  finalizers: [acme.io/revoke-key]
type: Opaque
---
apiVersion: v1
kind: Event
metadata: {name: lake-credentials.182b6f04c1d7a9e0, namespace: data}
type: Warning
reason: CannotPropagateObject
message: Objects with finalizers cannot be propagated
involvedObject: {apiVersion: v1, kind: Secret, name: lake-credentials, namespace: data}
source: {component: hnc.x-k8s.io}
count: 3
lastTimestamp: "2025-03-14T08:12:40Z"
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: etl, namespace: data}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: kafka, namespace: data}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: kafka}
status: {used: {cpu: "6", memory: 24Gi}}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: warehouse, namespace: data}
spec:
  labels: [{key: acme.io/tier, value: silver}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: warehouse}
status: {used: {cpu: "4", memory: 16Gi}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ml}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: ml}
spec:
  parent: data
  labels: [{key: acme.io/accelerator, value: gpu}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: researchers, namespace: ml}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: ml-research}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchicalResourceQuota
metadata: {name: gpus, namespace: ml}
spec:
  hard: {requests.nvidia.com/gpu: "8"}
  scopeSelector:
    matchExpressions: [{scopeName: PriorityClass, operator: In, values: [training]}]
status:
  hard: {requests.nvidia.com/gpu: "8"}
  used: {requests.nvidia.com/gpu: "3"}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: serving-recommendations, namespace: ml}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: serving-recommendations}
status: {used: {cpu: "1", memory: 4Gi}}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: training, namespace: ml}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: training}
status: {used: {cpu: 8500m, memory: 32Gi, requests.nvidia.com/gpu: "3"}}
---
# SubnamespaceAnchorMissing: an anchor made without these labels would wipe them.
apiVersion: v1
kind: Namespace
metadata:
  name: notebooks
  annotations: {hnc.x-k8s.io/subnamespace-of: ml}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: notebooks}
spec:
  parent: ml
  labels: [{key: acme.io/tier, value: bronze}, {key: acme.io/idle-timeout, value: 8h}]
---
# Missing: HNC has not managed to create the namespace.
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: tuning, namespace: ml}
status: {status: Missing}
---
#
# acme > platform
#
apiVersion: v1
kind: Namespace
metadata: {name: platform}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata:
  name: hierarchy
  namespace: platform
  annotations:
    argocd.argoproj.io/tracking-id: tenants:hnc.x-k8s.io/HierarchyConfiguration:platform/hierarchy
spec:
  parent: acme
  labels: [{key: team, value: platform}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: platform-engineers, namespace: platform}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform-eng}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: metrics, namespace: platform}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: prometheus, namespace: monitoring-prometheus}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: ci, namespace: platform}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: ci}
status: {used: {cpu: "4", memory: 8Gi}}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: ingress, namespace: platform}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata:
  name: monitoring-prometheus
  namespace: platform
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: observability, meta.helm.sh/release-namespace: platform}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: monitoring-prometheus}
status: {used: {cpu: 1500m, memory: 6Gi}}
---
# acme's env=prod overrides this one.
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: previews, namespace: platform}
spec:
  labels: [{key: env, value: dev}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: previews}
spec:
  parent: platform
  allowCascadingDeletion: true
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: preview-bot, namespace: previews}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: runner, namespace: ci}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: pr-412, namespace: previews}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: pr-415, namespace: previews}
---
#
# globex
#
apiVersion: v1
kind: Namespace
metadata: {name: globex}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: globex}
spec:
  labels: [{key: env, value: dev}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: globex-admins, namespace: globex}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: globex-ops}]
---
# On a move HNC tests this selector against the Secret's own labels, so it does not see web's registry as at risk.
apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: globex
  annotations: {propagate.hnc.x-k8s.io/select: "env in (dev, staging)"}
type: kubernetes.io/dockerconfigjson
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchicalResourceQuota
metadata: {name: compute, namespace: globex}
spec:
  hard: {cpu: "8", memory: 32Gi}
status:
  hard: {cpu: "8", memory: 32Gi}
  used: {cpu: "6", memory: 12Gi}
---
apiVersion: v1
kind: Namespace
metadata: {name: crm}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: crm}
spec:
  parent: globex
  labels: [{key: team, value: crm}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: crm-developers, namespace: crm}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: crm-devs}]
---
# HNC cannot parse "!=" in a selector.
apiVersion: v1
kind: ConfigMap
metadata:
  name: mail-relay
  namespace: crm
  annotations: {propagate.hnc.x-k8s.io/select: "env!=prod"}
data: {host: smtp.globex.example}
---
apiVersion: v1
kind: Event
metadata: {name: mail-relay.182b6f5e93a04c11, namespace: crm}
type: Warning
reason: CannotParseSelector
message: 'while parsing "propagate.hnc.x-k8s.io/select": "!=" is not a valid label selector operator'
involvedObject: {apiVersion: v1, kind: ConfigMap, name: mail-relay, namespace: crm}
source: {component: hnc.x-k8s.io}
count: 12
lastTimestamp: "2025-03-14T08:31:05Z"
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: billing, namespace: crm}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: billing}
status: {used: {cpu: 2500m, memory: 6Gi}}
---
apiVersion: v1
kind: Event
metadata: {name: registry.182b6f71d85e2b37, namespace: billing}
type: Warning
reason: CannotUpdateObject
message: 'Could not write from source namespace "globex": the request was denied by the policy "no-pull-secrets"'
involvedObject: {apiVersion: v1, kind: Secret, name: registry, namespace: billing}
source: {component: hnc.x-k8s.io}
count: 7
lastTimestamp: "2025-03-14T08:40:22Z"
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: leads-scoring-pipeline, namespace: crm}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: leads-scoring-pipeline}
status: {used: {cpu: "2", memory: 4Gi}}
---
# IllegalManagedLabel: the policy does not list cost-center.
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: support, namespace: crm}
spec:
  labels: [{key: cost-center, value: cc-210}]
---
apiVersion: v1
kind: Namespace
metadata: {name: mobile}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: mobile}
spec:
  parent: globex
  labels: [{key: team, value: mobile}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: mobile-developers, namespace: mobile}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: mobile-devs}]
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: android, namespace: mobile}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: android}
status: {used: {cpu: 1500m, memory: 2Gi}}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: ios, namespace: mobile}
---
# Conflict: the name belongs to a subnamespace of platform.
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: ci, namespace: mobile}
---
# IllegalManagedAnnotation: the policy does not list owner.
apiVersion: v1
kind: Namespace
metadata: {name: sandbox}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: sandbox}
spec:
  parent: globex
  annotations: [{key: owner, value: globex-ops}]
---
# Forbidden: the name is excluded from HNC.
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: kube-public, namespace: sandbox}
---
apiVersion: v1
kind: Namespace
metadata:
  name: trial
  deletionTimestamp: "2025-03-11T16:20:00Z"
spec: {finalizers: [kubernetes]}
status:
  phase: Terminating
  conditions:
  - type: NamespaceContentRemaining
    status: "True"
    reason: SomeResourcesRemain
    message: "Some resources are remaining: persistentvolumeclaims. has 1 resource instances"
  - type: NamespaceFinalizersRemaining
    status: "True"
    reason: SomeFinalizersRemain
    message: >-
      Some content in the namespace has finalizers remaining: kubernetes.io/pvc-protection in 1 resource instances
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: trial}
spec:
  parent: globex
---
#
# An external namespace: another tool manages it, and its labels propagate. Its names are as long as real ones.
#
apiVersion: v1
kind: Namespace
metadata:
  name: partners
  labels: {env: staging}
  annotations: {hnc.x-k8s.io/managed-by: partner-portal}
---
apiVersion: v1
kind: Namespace
metadata: {name: logistics-carrier-gateway}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: logistics-carrier-gateway}
spec:
  parent: partners
  labels: [{key: team, value: logistics}, {key: acme.io/data-classification, value: partner-confidential}]
  annotations: [{key: acme.io/runbook, value: "https://wiki.acme.example/partners/logistics/carrier-gateway-runbook"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: partner-portal-provisioning-controller, namespace: partners}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: partner-namespace-provisioner}
subjects: [{kind: ServiceAccount, name: provisioning-controller, namespace: partners}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: partner-integration-support-engineers, namespace: partners}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "oidc:partner-integration-support-engineers"}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default-deny-egress-except-cluster-dns, namespace: partners}
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress: [{ports: [{protocol: UDP, port: 53}]}]
---
apiVersion: v1
kind: Secret
metadata: {name: partner-api-gateway-client-certificate, namespace: partners}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata: {name: artifact-registry-europe-west1-pull-token, namespace: partners}
type: kubernetes.io/dockerconfigjson
---
apiVersion: v1
kind: Secret
metadata: {name: carrier-tracking-webhook-signing-key, namespace: logistics-carrier-gateway}
type: Opaque
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchicalResourceQuota
metadata: {name: partner-storage, namespace: logistics-carrier-gateway}
spec:
  hard: {premium-ssd.storageclass.storage.k8s.io/requests.storage: 500Gi, services.loadbalancers: "4"}
status:
  hard: {premium-ssd.storageclass.storage.k8s.io/requests.storage: 500Gi, services.loadbalancers: "4"}
  used: {premium-ssd.storageclass.storage.k8s.io/requests.storage: 320Gi, services.loadbalancers: "1"}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: hrq.hnc.x-k8s.io, namespace: logistics-carrier-gateway}
status:
  used: {premium-ssd.storageclass.storage.k8s.io/requests.storage: 320Gi, services.loadbalancers: "1"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: carriers, namespace: logistics-carrier-gateway}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: partner-carriers}]
---
#
# Halted trees
#
# IllegalParent: HNC does not manage kube-system.
apiVersion: v1
kind: Namespace
metadata: {name: legacy}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: legacy}
spec:
  parent: kube-system
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata: {name: batch, namespace: legacy}
---
# The source of this copy was deleted, but nothing changes in a halted tree, so the access lives on.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: contractors
  namespace: batch
  labels: {app.kubernetes.io/managed-by: hnc.x-k8s.io, hnc.x-k8s.io/inherited-from: legacy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: contractors}]
---
# ParentMissing: whoever creates finance adopts it.
apiVersion: v1
kind: Namespace
metadata: {name: reports}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: reports}
spec:
  parent: finance
---
# InCycle
apiVersion: v1
kind: Namespace
metadata: {name: blue}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: blue}
spec:
  parent: green
---
apiVersion: v1
kind: Namespace
metadata: {name: green}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: {name: hierarchy, namespace: green}
spec:
  parent: blue
