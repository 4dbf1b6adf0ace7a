apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: site, namespace: prod, labels: {team: web}}
spec:
  url: https://example.com/site.git
  interval: 1m0s
  suspend: false
  secretRef: {name: token}
  ref: {branch: main}
  include: [{fromPath: docs}]
