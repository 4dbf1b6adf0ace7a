// This program imports the builders of every group, through their root package.
package main

import _ "k8s.io/client-go/applyconfigurations"

func main() {}
