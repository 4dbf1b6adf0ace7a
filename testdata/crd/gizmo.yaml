apiVersion: lab.example.com/v1
kind: Gizmo
metadata: {name: full, namespace: default, labels: {a: b}}
name: not the object's name
spec:
  small: 0
  large: 9007199254740993
  ratio: 0.5
  enabled: false
  blob: AAEC
  expires: "2030-01-02T03:04:05.678+02:00"
  note: null
  port: http
  memory: 1Gi
  mode: ""
  code: -1
  x-y: a
  xY: b
  1st: c
  type: d
  foo: e
  Foo: f
  "-": g
  $ref: h
  tombstones: i
  caUrls: [u]
  args: [a, null]
  ports: [{number: 53}, {number: 53, type: UDP, label: dns}]
  limits: {cpu: 500m}
  pinned: {a: b}
  groups: {admins: [ann]}
  primary: {host: h, tls: {insecure: false}}
  replicas: {east: {host: e}}
  sealed: {host: s}
  marker: {}
  anything: [1, {a: null}]
  values: {a: {b: [1.5, 9007199254740993]}, empty: {}}
  plugin: {name: p, extra: {deep: true}, count: 0}
  template:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: inner, finalizers: [example.com/f]}
    data: {k: v}
  selector: {matchLabels: {app: a}}
  resources: {limits: {memory: 1Gi}}
