package publish

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

func newInventoryWriter(s *state) *statusWriter[*census.ClusterInventory] {
	w := &statusWriter[*census.ClusterInventory]{
		state: s, kind: "ClusterInventory", source: s.inventorySource,
		client: s.Hub.CensusV1alpha1().ClusterInventories(s.ClusterName),
		update: func(inventory *census.ClusterInventory, report *report) {
			updateInventory(&inventory.Status, report, s.outcome.Load())
		},
	}
	w.Controller = controller.New("inventory", w.sync)
	return w
}

func updateInventory(status *census.ClusterInventoryStatus, report *report, outcome *claimOutcome) {
	earlier := status.Facts
	status.Facts = slices.Clone(report.Facts)
	for i, fact := range status.Facts {
		// A retained value keeps the evidence that once decided it.
		for _, old := range earlier {
			if fact.Retained != "" && old.Name == fact.Name && old.Value == fact.Value {
				status.Facts[i].Evidence = old.Evidence
			}
		}
	}
	if nodes := report.snapshot.Nodes; nodes.Err == nil {
		status.Nodes, status.Capacity = facts.Totals(nodes.Value)
	}

	meta.SetStatusCondition(&status.Conditions, kube.Condition(census.ConditionObserved,
		"AllSourcesRead", "Every source was read", "SourceUnusable", report.problems))
	if outcome != nil {
		failedReason := "Conflict"
		if len(outcome.failures) > 0 {
			failedReason = "WriteFailed"
		}
		reason, message := "Published", "Every claim is published"
		if report.mandate != keeping {
			reason, message = "Yielded", "work-manager keeps the ManagedClusterInfo and the claims that both know"
		}
		meta.SetStatusCondition(&status.Conditions, kube.Condition(census.ConditionClaimsPublished,
			reason, message, failedReason, slices.Concat(outcome.failures, outcome.clashes)))
	}
}
