apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.applier.example.com
spec:
  group: applier.example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec: &content
            type: object
            properties:
              text: {type: string, maxLength: 20}
              count: {type: integer}
              size: {x-kubernetes-int-or-string: true}
              box: &box
                type: object
                properties: {left: {type: string}, right: {type: string}}
              engine: &engine
                type: object
                required: [name]
                properties: {name: {type: string}, power: {type: integer, default: 5}}
              entries: {type: object, additionalProperties: {type: string}}
              boxes: {type: object, additionalProperties: *box}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              ports: &ports
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port, protocol]
                items:
                  type: object
                  required: [port]
                  properties: {port: {type: integer}, protocol: {type: string, default: TCP}, label: {type: string}}
              items:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, value: {type: string}, ports: *ports}
              engines: {type: array, items: *engine}
              shelves: {type: array, items: *box}
              rules:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [id]
                items:
                  type: object
                  required: [id]
                  properties: {id: {type: integer}, note: {type: string}}
              grants:
                type: array
                items:
                  type: object
                  properties: {user: {type: string}, allow: {type: boolean}}
              sealed: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
              choice:
                type: object
                properties: {left: {type: string}, right: {type: string}}
                oneOf: [{required: [left]}, {required: [right]}]
              rekeyed:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, value]
                items:
                  type: object
                  required: [name, value]
                  properties: {name: {type: string}, value: {type: string}}
              # The Go types lack this field, as if they were older than the server.
              newer:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}}
          status: *content
  - name: v2
    served: true
    storage: false
    subresources: {status: {}}
    schema: *schema
