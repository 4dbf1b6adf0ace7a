apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.vault.example.com
spec:
  group: vault.example.com
  names: {kind: Backup, plural: backups}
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
              frequency: {type: string, enum: [Daily, Weekly]}
              targets:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  description: A place that copies go to.
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    url: {type: string}
