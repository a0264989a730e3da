package hubobjects

import (
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

func TestCurrentAndItsScores(t *testing.T) {
	reported := census.ClusterInventoryStatus{Nodes: &census.NodeCounts{}, Scores: &census.Scores{CPU: 1000, Memory: -1000, GPU: 5}}
	blind := *reported.DeepCopy()
	blind.Conditions = []metav1.Condition{{Type: census.ConditionObserved, Reason: census.ReasonNodesUnreadable}}
	for _, c := range []struct {
		cluster, addOn metav1.ConditionStatus
		status         census.ClusterInventoryStatus
		want           string
	}{
		{"True", "True", reported, census.ReasonCurrent},
		{"False", "True", reported, census.ReasonCurrent},
		{"Unknown", "Unknown", reported, census.ReasonClusterOffline},
		{"True", "False", reported, census.ReasonAgentStopped},
		{"True", "Unknown", reported, census.ReasonNotReported},
		{"True", "", reported, census.ReasonAddOnDisabled},
		{"True", "True", census.ClusterInventoryStatus{}, census.ReasonNotReported},
		{"True", "True", blind, census.ReasonNodesUnreadable},
	} {
		cluster := &clusterv1.ManagedCluster{}
		cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: c.cluster}}
		var addOn *addonv1beta1.ManagedClusterAddOn
		if c.addOn != "" {
			addOn = &addonv1beta1.ManagedClusterAddOn{}
			addOn.Status.Conditions = []metav1.Condition{{Type: addonv1beta1.ManagedClusterAddOnConditionAvailable, Status: c.addOn}}
		}
		condition := current(cluster, addOn, &c.status)
		c.status.Conditions = []metav1.Condition{condition}
		var scores, want []int32
		for _, item := range scoreItems(&c.status) {
			scores = append(scores, item.Value)
		}
		if c.want == census.ReasonCurrent {
			want = []int32{100, -100, 5}
		}
		if condition.Reason != c.want || !slices.Equal(scores, want) {
			t.Errorf("cluster %s, add-on %s: %s with scores %v, want %s", c.cluster, c.addOn, condition.Reason, scores, c.want)
		}
	}
}

func TestLabelSets(t *testing.T) {
	const prefix = "census.open-cluster-management.io/"
	for name, c := range map[string]struct {
		reported []census.ValueSet
		want     string
		refused  int
	}{
		"nothing reported": {nil, "arch.amd64 other zone.a", 0},
		"a set changes":    {[]census.ValueSet{{Name: "zone", Values: []string{"b", "c"}}}, "arch.amd64 other zone.b zone.c", 0},
		"a set empties":    {[]census.ValueSet{{Name: "zone"}}, "arch.amd64 other", 0},
		"an unknown set":   {[]census.ValueSet{{Name: "admin", Values: []string{"x"}}}, "arch.amd64 other zone.a", 0},
		"a bad value":      {[]census.ValueSet{{Name: "zone", Values: []string{"b", "x/y"}}}, "arch.amd64 other zone.a", 1},
		"too many":         {[]census.ValueSet{{Name: "zone", Values: strings.Split("abcdefghijklmnopq", "")}}, "arch.amd64 other zone.a", 1},
	} {
		cluster := &metav1.ObjectMeta{Labels: map[string]string{prefix + "zone.a": "true", prefix + "arch.amd64": "true", prefix + "other": "x"}}
		refused := labelSets(cluster, c.reported)
		if got := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(cluster.Labels)), " "), prefix, ""); got != c.want || len(refused) != c.refused {
			t.Errorf("%s: %s, refused %v", name, got, refused)
		}
	}
}
