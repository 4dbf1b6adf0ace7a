# Users keep manifests like this one in files, so it must always open with the
# same meaning. Add another file for a new form; never edit this one.
apiVersion: test.applygen.example.com/v1
kind: Widget
metadata:
  name: w
  namespace: ns
  labels: {k8s_io__value: unset}
  annotations:
    example.com/kept: "yes"
    example.com/deprecated: {k8s_io__value: unset}
  finalizers:
  - example.com/kept
  - {k8s_io__value: unset, value: example.com/old}
  ownerReferences:
  - {k8s_io__value: unset, uid: 6f1c}
spec:
  replicas: 0
  paused: false
  title: {k8s_io__value: unset}
  ratio: 0.25
  serial: "9007199254740993"
  target: http
  since: "2024-02-29T12:00:00Z"
  blob: AAH/
  corner: [3, 4]
  note: null
  args: []
  steps: {k8s_io__value: unset}
  selector: {}
  owner: {k8s_io__value: unset}
  config:
    retry: {delays: [1, 2.5], jitter: null}
  codes:
  - {k8s_io__value: unset, value: 404}
  parts:
  - name: app
    image: app:1
    env:
      MODE: fast
      DEBUG: {k8s_io__value: unset}
    limits: {max: 2}
    ports:
    - {port: 80}
    - {port: 53, protocol: UDP, k8s_io__value: unset}
  - {name: sidecar, k8s_io__value: unset}
  ports:
  - {port: 8080, k8s_io__value: unset}
  sizes: {disk: 1536Mi}
  zones:
    east:
      min: {k8s_io__value: unset}
      max: 9
    west: {k8s_io__value: unset}
  tree:
    left:
      value: {k8s_io__value: unset}
  first: {k8s_io__value: unset}
  third:
  - {k8s_io__value: unset, value: ""}
status:
  conditions:
  - {type: Stale, k8s_io__value: unset}
