apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata: &meta {name: hierarchy, namespace: !!str 007}
spec:
  parent: "ac\x6de"
  allowCascadingDeletion: yes
  labels:
  - {key: env, value: prod}
status: {<<: [*meta], size: 0x1F, raw: !!binary aGk=}
---
apiVersion: rbac.authorization.k8s.io/v1
items:
- metadata:
    name: |
      admins
  roleRef: {name: admin}
  subjects: [{kind: Group, name: ops}]
kind: RoleBindingList
