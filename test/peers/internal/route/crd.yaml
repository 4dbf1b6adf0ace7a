apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.bench.example.com
spec:
  group: bench.example.com
  names: {kind: Route, listKind: RouteList, plural: routes, singular: route}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                hosts:
                  type: array
                  x-kubernetes-list-type: set
                  items: {type: string}
                rules:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      prefix: {type: string}
                      headers:
                        type: object
                        additionalProperties: {type: string}
                      retry:
                        type: object
                        properties:
                          attempts: {type: integer, format: int32}
                          onReset: {type: boolean}
                      backends:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {type: string}
                            port: {type: integer, format: int32}
                            weight: {type: integer, format: int32}
