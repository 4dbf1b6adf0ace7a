apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sources.crd.example.com}
spec:
  group: crd.example.com
  scope: Cluster
  names: {kind: Source, plural: sources}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          required:
            type: object
            properties: &abc {a: {type: integer}, b: {type: integer}, c: {type: integer}}
            oneOf: [{required: [a]}, {required: [b], properties: {b: {}}}]
          optional:
            type: object
            properties: *abc
            allOf:
            - oneOf: [{not: {anyOf: [{required: [b]}, {required: [c]}]}}, {required: [b]}, {required: [c]}]
          filtered:
            type: object
            properties: *abc
            x-kubernetes-validations: [{rule: '[has(self.a),has(self.c)].filter(x,x==true).size() <= 1'}]
          summed:
            type: object
            properties: {a-b: {type: integer}, namespace: {type: integer}}
            x-kubernetes-validations: [{rule: '(has(self.a__dash__b)?1:0) + (has(self.__namespace__)?1:0) == 1'}]
          free:
            type: object
            properties: *abc
            anyOf: [{required: [a]}, {required: [b]}]
            oneOf: [{required: [a], properties: {a: {minimum: 1}}}, {required: [b, c]}, {required: [c]}]
            x-kubernetes-validations: [{rule: '[has(self.a),has(self.b)].filter(x,x==true).size() >= 1'}]
