# A draft of the first format, for the demo's forest. Every later release must read it.
apiVersion: forester/v1
kind: Draft
metadata:
  name: commerce
steps:
  - create commerce --full --root --label env=prod
  - move shop data --parent commerce
  - move web --parent data --reanchor
  - create outlet --parent commerce --like shop
  - label commerce team=commerce env-
  - annotate commerce 'acme.io/owner=Sales and "ops"'
  - convert payments full
  - cascade platform on
  - delete previews
  - delete ci --anchor-in platform
  - quota commerce compute cpu=40 memory=64Gi
  - mode limitranges Ignore
  - propagate secrets/wildcard-tls -n acme --tree-select '!platform'
