package main

const (
	upstream      = "applyconfiguration-gen"
	controllerGen = "controller-gen"
	clientGo      = "client-go"
	generatedCopy = "the API type's `DeepCopy`"
	loopOfApply   = "controller-runtime's `Apply` of each"

	extractAndCompare = "'s Extract and `DeepEqual`"
)

var comparisons = []comparison{
	{"generate", "k8s-api", 5, generateBuiltIn, []row{
		{work: "Generate all of k8s.io/api", metric: cpu, peer: upstream, target: better(15)},
		{work: "Generate all of k8s.io/api", metric: peak, peer: upstream, target: better(2)},
	}},
	{"generate", "gateway-api", 5, generateGateway, []row{
		{work: "Generate gateway-api apis/v1", metric: cpu, peer: upstream, target: better(6)},
		{work: "Generate gateway-api apis/v1", metric: peak, peer: upstream, target: better(2)},
		{work: "Generate gateway-api apis/v1", metric: cpu, peer: controllerGen, against: 1, target: untargeted},
	}},
	{"generate", "small-api", 5, generateSmall, []row{
		{work: "Generate a three-struct API", metric: cpu, peer: upstream, target: better(10)},
		{work: "Generate a three-struct API", metric: cpu, peer: controllerGen, against: 1, target: better(10)},
	}},
	{"generate", "crds", 7, generateFromCRDs, []row{
		{work: "Generate from 5 MB of CRDs", metric: cpu, peer: "parsing them with sigs.k8s.io/yaml", target: within(3)},
		{work: "Generate from 5 MB of CRDs", metric: cpu, peer: "parsing them with go.yaml.in/yaml/v3", against: 1, target: within(3)},
	}},

	{"runtime", "json-marshal", 25, versus("JSONMarshal", briefly), []row{
		{work: "Build and `json.Marshal` a Deployment", metric: elapsed, peer: clientGo, target: better(0.85)},
	}},
	{"runtime", "apply-marshal", 25, versus("ApplyMarshal", briefly), []row{
		{work: "Build and `apply.Marshal` it", metric: elapsed, peer: "client-go with `json.Marshal`", target: better(2)},
	}},
	{"runtime", "extract", 25, versus("Extract", briefly), []row{
		{work: "`ExtractDeployment`", metric: elapsed, peer: clientGo, target: better(20)},
	}},
	{"runtime", "first-extract", 25, versus("Extract", "1x"), []row{
		{work: "First Extract in a process", metric: elapsed, peer: clientGo, target: better(45)},
		{work: "First Extract in a process", metric: allocated, peer: clientGo, target: untargeted},
	}},
	{"runtime", "deepcopy", 25, versus("DeepCopy", briefly), []row{
		{work: "`DeepCopy`", metric: elapsed, peer: generatedCopy, target: better(1)},
		{work: "`DeepCopy`", metric: allocated, peer: generatedCopy, target: untargeted},
	}},
	{"runtime", "build-only", 25, versus("Build", briefly), []row{
		{work: "Build a Deployment", metric: elapsed, peer: clientGo, target: untargeted},
	}},
	{"runtime", "route-json-marshal", 25, versus("RouteJSONMarshal", briefly), []row{
		{work: "Build and `json.Marshal` a custom kind", metric: elapsed, peer: upstream, target: better(0.85)},
	}},
	{"runtime", "route-apply-marshal", 25, versus("RouteApplyMarshal", briefly), []row{
		{work: "Build and `apply.Marshal` a custom kind", metric: elapsed, peer: upstream + " with `json.Marshal`", target: better(2)},
	}},
	{"runtime", "route-extract", 25, versus("RouteExtract", briefly), []row{
		{work: "Extract a custom kind", metric: elapsed, peer: upstream, target: better(20)},
	}},
	{"runtime", "route-deepcopy", 25, versus("RouteDeepCopy", briefly), []row{
		{work: "`DeepCopy` of a custom kind", metric: elapsed, peer: generatedCopy, target: better(1)},
		{work: "`DeepCopy` of a custom kind", metric: allocated, peer: generatedCopy, target: untargeted},
	}},
	{"runtime", "merge", 25, versus("Merge", briefly), []row{
		{work: "`apply.Merge` of two pod templates", metric: elapsed, peer: "strategicpatch with its JSON round trips", target: better(10)},
	}},
	{"runtime", "route-merge", 25, versus("RouteMerge", briefly), []row{
		{work: "`apply.Merge` of a custom kind", metric: elapsed, peer: "strategicpatch with its JSON round trips", target: better(10)},
	}},
	{"runtime", "noop", 25, versus("NoOp", briefly), []row{
		{work: "`IsNoOp` for a Deployment", metric: elapsed, peer: clientGo + extractAndCompare, target: better(8)},
	}},
	{"runtime", "route-noop", 25, versus("RouteNoOp", briefly), []row{
		{work: "`IsNoOp` for a custom kind", metric: elapsed, peer: upstream + extractAndCompare, target: better(8)},
	}},
	{"runtime", "first-noop", 5, versus("NoOp", "1x"), []row{
		{work: "First `IsNoOp` in a process", metric: allocated, peer: clientGo + extractAndCompare, target: below(1 << 20)},
	}},
	{"runtime", "reconcile", 3, versus("SteadySet", "1x"), []row{
		{work: "A steady reconcile of 20 Deployments", metric: cpu, peer: loopOfApply, target: better(10)},
	}},
	{"runtime", "route-reconcile", 3, versus("RouteSteadySet", "1x"), []row{
		{work: "A steady reconcile of 20 custom objects", metric: cpu, peer: loopOfApply, target: better(10)},
	}},

	{"floors", "rescan", 25, versus("Rescan", briefly), []row{
		{work: "Build a Deployment, and `json.Marshal` a finished manifest", metric: elapsed, peer: clientGo, target: untargeted},
	}},
	{"floors", "route-rescan", 25, versus("RouteRescan", briefly), []row{
		{work: "Build a custom kind, and `json.Marshal` a finished manifest", metric: elapsed, peer: upstream, target: untargeted},
	}},
	{"floors", "merge-inputs", 25, versus("MergeInputs", briefly), []row{
		{work: "Validate and copy two pod templates, without merging", metric: elapsed, peer: "strategicpatch with its JSON round trips", target: untargeted},
	}},

	{"build", "compile", 3, compileTrees, []row{
		{work: "Compile `applyconfigurations/`", metric: cpu, peer: clientGo, target: within(1.5)},
	}},
	{"build", "size", 1, programSizes, []row{
		{work: "A program that builds a Deployment", metric: size, peer: clientGo, target: within(1.1)},
	}},
	{"build", "startup", 15, startUps, []row{
		{work: "Start-up of all builder packages", metric: ownInitAllocations, peer: clientGo, target: nothing},
		{work: "Start-up with all that they import", metric: elapsed, peer: clientGo, target: untargeted},
	}},

	{"growth", "grow-generate", 5, generateSynthetic, growth("Generate 12,000 structs", "1,200 structs", cpu, peak)},
	{"growth", "grow-crds", 3, growCRDs, growth("Generate from 50 MB of CRDs", "5 MB", cpu, peak)},
	{"growth", "grow-marshal", 9, tenfold("MarshalItems"), itemGrowth("`Marshal`")},
	// Validate reuses its buffers, so it allocates next to nothing at either size.
	{"growth", "grow-validate", 9, tenfold("ValidateItems"), growth("`Validate` 10,000 keyed items", "1,000 items", elapsed)},
	{"growth", "grow-extract", 9, tenfold("ExtractItems"), itemGrowth("Extract")},
	{"growth", "grow-unmarshal", 9, tenfold("UnmarshalItems"), itemGrowth("`Unmarshal`")},
	callGrowth("grow-edit-item", "EditItemCalls", "`Edit…Item`"),
	callGrowth("grow-unset-item", "UnsetItemCalls", "`Unset…Item`"),
	callGrowth("grow-unset-key", "UnsetKeyCalls", "`Unset…Key`"),
	callGrowth("grow-with", "WithCalls", "`With…` on a list with tombstones"),
	callGrowth("route-grow-edit-item", "RouteEditItemCalls", "`Edit…Item` of a custom kind"),
	callGrowth("route-grow-unset-item", "RouteUnsetItemCalls", "`Unset…Item` of a custom kind"),
	callGrowth("route-grow-unset-key", "RouteUnsetKeyCalls", "`Unset…Key` of a custom kind"),
	callGrowth("route-grow-with", "RouteWithCalls", "`With…` on a custom kind's list with tombstones"),
}

func callGrowth(name, benchmark, method string) comparison {
	return comparison{"growth", name, 9, subBenchmarks(benchmark, "500ms", "5000", "500"), []row{
		{work: "5,000 calls of " + method, metric: elapsed, peer: "500 calls", target: within(15)},
	}}
}

func itemGrowth(function string) []row {
	return growth(function+" 10,000 keyed items", "1,000 items", elapsed, allocated)
}

func growth(work, tenth string, metrics ...metric) (rows []row) {
	for _, m := range metrics {
		rows = append(rows, row{work: work, metric: m, peer: tenth, target: within(12)})
	}
	return rows
}
