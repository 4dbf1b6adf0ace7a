package main

func Example() {
	main()
	// Output:
	// kind: Backup
	// apiVersion: vault.example.com/v1
	// metadata:
	//   name: orders
	//   namespace: prod
	// spec:
	//   frequency: Daily
	//   targets:
	//   - name: near
	//     url: s3://orders
	//   - name: tape
	//     k8s_io__value: unset
}
