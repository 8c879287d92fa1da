# A backup by forester, in format forester/v1.
# Taken from context test at 2026-12-27T11:20:00Z, before: Delete t0-shop
# It holds Secrets, with their values, and not the data of volumes.
# To restore it: kubectl apply -f '/home/operator/shop.yaml'
# It takes a second run if kubectl is faster than HNC, and reports an error.
---
apiVersion: v1
kind: Namespace
metadata:
  name: t0-shop
---
apiVersion: v1
kind: Namespace
metadata:
  name: t0-web
  annotations:
    hnc.x-k8s.io/subnamespace-of: t0-shop
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: SubnamespaceAnchor
metadata:
  name: t0-web
  namespace: t0-shop
spec: {}
---
apiVersion: hnc.x-k8s.io/v1alpha2
kind: HierarchyConfiguration
metadata:
  name: hierarchy
  namespace: t0-shop
spec:
  allowCascadingDeletion: true
---
apiVersion: v1
kind: Secret
metadata:
  name: tls
  namespace: t0-web
data:
  password: aHVudGVyMg==
type: Opaque
