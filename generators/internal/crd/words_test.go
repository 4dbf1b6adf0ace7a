package crd

import "testing"

func TestFieldName(t *testing.T) {
	for property, want := range map[string]string{
		"apiUrl": "APIURL", "clusterIPs": "ClusterIPs", "ids": "IDs", "max_size": "MaxSize", "http01": "HTTP01", "https": "HTTPS",
		"HTTPRoute": "HTTPRoute", "identity": "Identity", "1st": "X1st", "-": "X", "größe": "Größe", "名前": "X名前", "v1.2": "V1_2",
	} {
		if got := fieldName(property); got != want {
			t.Errorf("%s: got %s, want %s", property, got, want)
		}
	}
}

func TestSingular(t *testing.T) {
	for plural, want := range map[string]string{
		"Rules": "Rule", "Policies": "Policy", "Addresses": "Address", "Matches": "Match", "Caches": "Cache", "Statuses": "Status", "Status": "Status",
		"HostAliases": "HostAlias", "Ingress": "Ingress", "TLS": "TLS", "URLs": "URL", "Cors": "Cors", "Prefixes": "Prefix", "Env": "Env", "S": "S",
	} {
		if got := singular(plural); got != want {
			t.Errorf("%s: got %s, want %s", plural, got, want)
		}
	}
}
