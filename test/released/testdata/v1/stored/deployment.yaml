kind: Deployment
apiVersion: apps/v1
metadata:
  name: web
  namespace: default
  annotations:
    example.com/old:
      k8s_io__value: unset
spec:
  replicas: 2
  template:
    spec:
      containers:
      - name: app
        livenessProbe:
          initialDelaySeconds:
            k8s_io__value: unset
      - name: sidecar
        k8s_io__value: unset
  strategy:
    type: Recreate
    rollingUpdate:
      k8s_io__value: unset
