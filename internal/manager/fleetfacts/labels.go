package fleetfacts

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/fleet"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

const gpuModel = "gpu-model"

// claims holds every fact that may be copied, by the name of its label. A spoke chooses values, never keys.
var claims = map[string]string{
	"product": facts.ClaimProduct, "platform": facts.ClaimPlatform, "region": facts.ClaimRegion,
	"kube-minor": facts.ClaimKubeMinor, gpuModel: facts.ClaimGPUModel,
}

// Names returns the facts that may be copied.
func Names() []string { return slices.Sorted(maps.Keys(claims)) }

// setLabels copies the named facts from a current inventory. Fleet undeploys
// what no longer matches, so a fact that is missing or unfit leaves its label alone.
func setLabels(cluster *metav1.ObjectMeta, status *census.ClusterInventoryStatus, names []string) {
	if !meta.IsStatusConditionTrue(status.Conditions, census.ConditionCurrent) {
		return
	}
	known := map[string]census.Fact{}
	for _, fact := range status.Facts {
		known[fact.Name] = fact
	}
	// A count of none is an answer, and the agent gives it only after its settling time.
	// A cluster with no nodes, such as a hibernating Shoot, says nothing of its GPUs.
	// The count leaves out GPUs that are only cordoned, partitioned or without their device plugin.
	count := known[facts.ClaimGPUCount]
	noGPUs := count.Value == "0" && count.Retained == "" && status.Nodes != nil && status.Nodes.Total > 0 &&
		!slices.ContainsFunc(status.Accelerators, func(a census.Accelerator) bool { return a.Type == "GPU" })

	for _, name := range names {
		switch value := known[claims[name]].Value; {
		case value == "" && name == gpuModel && noGPUs:
			delete(cluster.Labels, fleet.LabelPrefix+name)
		case value == facts.Other && cluster.Labels[fleet.LabelPrefix+name] != "":
			// Other is the lack of a sign, and a new inventory does not remember the signs that there were.
		case value != "" && len(validation.IsValidLabelValue(value)) == 0:
			metav1.SetMetaDataLabel(cluster, fleet.LabelPrefix+name, value)
		}
	}
}
