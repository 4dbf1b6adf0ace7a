module github.com/applygen/applygen/applyconfigurations

go 1.26.0

require (
	github.com/applygen/applygen v0.0.0
	k8s.io/api v0.37.0
	k8s.io/apimachinery v0.37.0
	k8s.io/client-go v0.37.0
)

replace github.com/applygen/applygen => ..
