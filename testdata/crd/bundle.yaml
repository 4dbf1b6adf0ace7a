# A bundle with every feature of a structural schema, among other documents.
apiVersion: v1
kind: Namespace
metadata: {name: gizmos}
---
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gizmos.lab.example.com
spec:
  group: lab.example.com
  names: {kind: Gizmo, plural: gizmos}
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: false
    storage: false
    schema:
      openAPIV3Schema: {type: object}
  - name: v1beta1
    served: true
    storage: false
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        description: "A gizmo. */ ` \" \\\n+build ignore\n+listType=atomic\n+ a bullet\ngo:generate false\r\nline x.go:1\rfunc init() { panic(1) }\0\uFEFF\u00A0"
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          name: {type: string}
          spec:
            type: object
            properties:
              small: {type: integer, format: int32, description: "Small.\n+nullable\n*/ func\0\rinit()"}
              large: {type: integer, format: int64}
              ratio: {type: number}
              enabled: {type: boolean}
              blob: {type: string, format: byte}
              expires: {type: string, format: date-time}
              note: {type: string, nullable: true}
              greeting: {type: string, default: "a `b` = \"c\" // d"}
              port:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
              memory: &quantity
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
              mode: {type: string, enum: [fast, Fast, "", "!=", "a;b", READ_ONLY, "1.2"]}
              code: {type: integer, enum: [301, -1]}
              x-y: {type: string}
              xY: {type: string}
              1st: {type: string}
              type: {type: string}
              foo: {type: string}
              Foo: {type: string}
              "-": {type: string}
              $ref: {type: string}
              tombstones: {type: string}
              caUrls: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              args: {type: array, items: {type: string, nullable: true}}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [number, type]
                items:
                  type: object
                  required: [number]
                  properties:
                    number: {type: integer, format: int32}
                    type: {type: string, enum: [TCP, UDP], default: TCP}
                    label: {type: string}
              limits: {type: object, additionalProperties: *quantity}
              pinned: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
              groups:
                type: object
                additionalProperties: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              primary: &endpoint
                type: object
                properties:
                  host: {type: string}
                  tls: {type: object, properties: {insecure: {type: boolean}}}
              replicas: {type: object, additionalProperties: *endpoint}
              sealed: {<<: *endpoint, x-kubernetes-map-type: atomic}
              marker: {type: object}
              anything: {x-kubernetes-preserve-unknown-fields: true}
              values: {type: object, x-kubernetes-preserve-unknown-fields: true}
              plugin:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  name: {type: string}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              selector: &selector
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels: {type: object, additionalProperties: {type: string}}
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      properties:
                        key: {type: string}
                        operator: {type: string}
                        values: {type: array, items: {type: string}}
              granularSelector: {<<: *selector, x-kubernetes-map-type: granular}
              partialSelector:
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels: {type: object, additionalProperties: {type: string}}
              resources:
                type: object
                properties:
                  limits: {type: object, additionalProperties: *quantity}
                  requests: {type: object, additionalProperties: *quantity}
              secret: &keySelector
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  name: {type: string, default: ""}
                  key: {type: string}
                  optional: {type: boolean}
              configMap: *keySelector
          status:
            type: object
            properties:
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    observedGeneration: {type: integer, format: int64}
                    lastTransitionTime: {type: string, format: date-time}
                    reason: {type: string}
                    message: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gizmoports.lab.example.com
spec:
  group: lab.example.com
  names: {kind: GizmoPort, plural: gizmoports}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: string}
---
# The enum ExtractExtract is spelt as the kind's Extract function is.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: extracts.lab.example.com
spec:
  group: lab.example.com
  names: {kind: Extract, plural: extracts}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          extract: {type: string, enum: [From]}
