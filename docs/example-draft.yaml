# For the example forest: forester apply docs/example-draft.yaml --demo
apiVersion: forester/v1
kind: Draft
steps:
  - create retail --parent globex --full
  - move shop --parent retail
  - label retail team=retail
