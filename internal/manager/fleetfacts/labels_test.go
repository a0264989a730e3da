package fleetfacts

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/fleet"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

func TestSetLabels(t *testing.T) {
	labels := func(region, model string) map[string]string {
		all := map[string]string{"region": "theirs", fleet.LabelPrefix + "region": region}
		if model != "" {
			all[fleet.LabelPrefix+gpuModel] = model
		}
		return all
	}
	moved, noGPUs := census.Fact{Name: facts.ClaimRegion, Value: "new"}, census.Fact{Name: facts.ClaimGPUCount, Value: "0"}
	for name, c := range map[string]struct {
		current metav1.ConditionStatus
		facts   []census.Fact
		want    map[string]string
	}{
		"changed":               {metav1.ConditionTrue, []census.Fact{moved}, labels("new", "A100")},
		"stale":                 {metav1.ConditionFalse, []census.Fact{moved, noGPUs}, labels("old", "A100")},
		"unknown":               {metav1.ConditionUnknown, []census.Fact{moved, noGPUs}, labels("old", "A100")},
		"missing":               {metav1.ConditionTrue, nil, labels("old", "A100")},
		"not a label":           {metav1.ConditionTrue, []census.Fact{{Name: facts.ClaimRegion, Value: "a,b"}}, labels("old", "A100")},
		"not asked for":         {metav1.ConditionTrue, []census.Fact{{Name: facts.ClaimProduct, Value: "EKS"}, {Name: "admin", Value: "true"}}, labels("old", "A100")},
		"no nodes":              {metav1.ConditionTrue, []census.Fact{noGPUs}, labels("old", "A100")},
		"the GPUs are gone":     {metav1.ConditionTrue, []census.Fact{noGPUs}, labels("old", "")},
		"the model is settling": {metav1.ConditionTrue, []census.Fact{noGPUs, {Name: facts.ClaimGPUModel, Value: "A100"}}, labels("old", "A100")},
		"the count is old":      {metav1.ConditionTrue, []census.Fact{{Name: facts.ClaimGPUCount, Value: "0", Retained: census.RetainedUnknown}}, labels("old", "A100")},
	} {
		cluster := &metav1.ObjectMeta{Labels: labels("old", "A100")}
		status := &census.ClusterInventoryStatus{Facts: c.facts, Conditions: []metav1.Condition{{Type: census.ConditionCurrent, Status: c.current}}}
		if name != "no nodes" {
			status.Nodes = &census.NodeCounts{Total: 1}
		}
		setLabels(cluster, status, []string{"region", gpuModel})
		if diff := cmp.Diff(c.want, cluster.Labels); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestALackOfEvidenceChangesNoLabel(t *testing.T) {
	cluster := &metav1.ObjectMeta{Labels: map[string]string{fleet.LabelPrefix + "platform": "AWS", fleet.LabelPrefix + gpuModel: "A100"}}
	setLabels(cluster, &census.ClusterInventoryStatus{
		Conditions: []metav1.Condition{{Type: census.ConditionCurrent, Status: metav1.ConditionTrue}},
		Facts: []census.Fact{
			{Name: facts.ClaimPlatform, Value: facts.Other}, {Name: facts.ClaimProduct, Value: facts.Other}, {Name: facts.ClaimGPUCount, Value: "0"},
		},
		Nodes:        &census.NodeCounts{Total: 1},
		Accelerators: []census.Accelerator{{Type: "GPU", Model: "A100", Nodes: 1, Installed: 8}},
	}, Names())
	want := map[string]string{fleet.LabelPrefix + "platform": "AWS", fleet.LabelPrefix + gpuModel: "A100", fleet.LabelPrefix + "product": facts.Other}
	if diff := cmp.Diff(want, cluster.Labels); diff != "" {
		t.Error(diff)
	}
}
