apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.test.applygen.example.com
spec:
  group: test.applygen.example.com
  names: {kind: Widget, listKind: WidgetList, plural: widgets, singular: widget}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              replicas: &int32 {type: integer, format: int32}
              paused: {type: boolean}
              weight: {type: integer, format: int64}
              title: {type: string}
              ratio: {type: number}
              serial: {type: string}
              target: {x-kubernetes-int-or-string: true}
              since: {type: string, format: date-time}
              blob: {type: string, format: byte}
              corner: {type: array, minItems: 2, maxItems: 2, items: *int32}
              quota:
                type: object
                required: [count, enforce, scope]
                properties:
                  count: *int32
                  enforce: {type: boolean}
                  scope: {type: string}
              limits: &limits
                type: object
                properties: {min: *int32, max: *int32}
              note: {type: string, nullable: true}
              fallback: {<<: *limits, nullable: true}
              ports: &ports
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [protocol, port]
                items:
                  type: object
                  required: [port]
                  properties:
                    port: *int32
                    protocol: {type: string, default: TCP}
                    label: {type: string}
              settings: &strings
                type: object
                additionalProperties: {type: string}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: &part
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    image: {type: string}
                    env: *strings
                    limits: *limits
                    ports: *ports
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              codes: {type: array, x-kubernetes-list-type: set, items: *int32}
              args: {type: array, x-kubernetes-list-type: atomic, items: {type: string}}
              steps: {type: array, x-kubernetes-list-type: atomic, items: *part}
              zones: {type: object, additionalProperties: *limits}
              sizes:
                type: object
                additionalProperties: {x-kubernetes-int-or-string: true}
              selector: {<<: *strings, x-kubernetes-map-type: atomic}
              frozen: {<<: *limits, x-kubernetes-map-type: atomic}
              owner:
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  kind: {type: string}
                  name: {type: string}
              config: {type: object, x-kubernetes-preserve-unknown-fields: true}
              tree:
                type: object
                properties:
                  value: {type: string}
                  left: {x-kubernetes-preserve-unknown-fields: true}
                  right: {x-kubernetes-preserve-unknown-fields: true}
              shell: {type: string}
              mantle: {type: string}
              first: {type: string}
              second: {type: string}
              third: {type: array, x-kubernetes-list-type: set, items: {type: string}}
          status:
            type: object
            properties:
              replicas: *int32
              phase: {type: string}
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, lastTransitionTime, reason, message]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    observedGeneration: {type: integer, format: int64}
                    lastTransitionTime: {type: string, format: date-time}
                    reason: {type: string}
                    message: {type: string}
