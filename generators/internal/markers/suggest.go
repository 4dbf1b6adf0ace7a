package markers

import (
	"slices"
	"strings"
)

// lookalikes belong to other tools but are spelt much like one of ours.
var lookalikes = []Name{"groupGoName", "genclient:noVerbs", "kubebuilder:validation:AtLeastOneOf"}

// valued markers mean nothing without a value.
var valued = []Name{
	GroupName, VersionName, ListType, ListMapKey, MapType, StructType, K8sListType, K8sListMapKey, K8sMapType, K8sStructType,
	PatchStrategy, PatchMergeKey, Default, KubebuilderDefault,
}

// Suggest returns the known marker that name is probably a misspelling of.
func Suggest(name Name) (Name, bool) {
	if slices.Contains(Known, name) || slices.Contains(lookalikes, name) {
		return "", false
	}
	text := strings.TrimSpace(string(name))
	typed := strings.ToLower(text)
	// Topology markers take no kubebuilder prefix.
	if last := typed[strings.LastIndexByte(typed, ':')+1:]; strings.HasPrefix(typed, "kubebuilder:") && !strings.Contains(typed, ":items:") {
		for _, known := range [...]Name{ListType, ListMapKey, MapType, StructType, Nullable} {
			if strings.EqualFold(last, string(known)) {
				return known, true
			}
		}
	}
	// A colon or a space may stand for the equals sign, or a misspelling come
	// before kubebuilder's first argument.
	if i := strings.LastIndexAny(text, ": "); i > 0 {
		head, value := strings.TrimRight(strings.ToLower(text[:i]), ": "), text[i+1:]
		if j := slices.IndexFunc(valued, func(known Name) bool { return strings.EqualFold(head, string(known)) }); j >= 0 {
			return valued[j] + "=" + Name(value), true
		}
		if distance(head, string(Resource)) <= 2 {
			return Resource + ":" + Name(value), true
		}
	}
	var best Name
	limit := min(2, len(typed)/5)
	for _, known := range Known {
		if d := distance(typed, strings.ToLower(string(known))); d <= limit {
			best, limit = known, d-1
		}
	}
	return best, best != ""
}

// MisspeltArgument returns an argument that was probably meant as name=VALUE.
func (m Marker) MisspeltArgument(name string) (string, bool) {
	for argument := range strings.SplitSeq(m.Value, ",") {
		i := strings.IndexAny(argument, "=:")
		if i < 0 {
			continue
		}
		key := strings.TrimSpace(argument[:i])
		if (key != name || argument[i] != '=') && distance(strings.ToLower(key), name) <= 1 {
			return argument, true
		}
	}
	return "", false
}

// distance counts insertions, deletions, changes and swaps of neighbours. It
// gives up early on lengths too different to be of interest.
func distance(a, b string) int {
	if gap := max(len(a)-len(b), len(b)-len(a)); gap > 2 {
		return gap
	}
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			change := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			rows[i][j] = min(change, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}
