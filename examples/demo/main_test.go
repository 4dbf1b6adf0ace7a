package main

func Example() {
	main()
	// Output:
	// kind: Cache
	// apiVersion: demo.example.com/v1
	// metadata:
	//   name: sessions
	//   namespace: prod
	// spec:
	//   replicas: 0
	//   password:
	//     k8s_io__value: unset
	//   env:
	//   - name: MODE
	//     value: lru
	//   - name: DEBUG
	//     k8s_io__value: unset
}
