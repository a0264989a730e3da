package publish

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

func newInventoryWriter(s *state) *statusWriter[*census.ClusterInventory] {
	w := &statusWriter[*census.ClusterInventory]{
		state: s, kind: "ClusterInventory", source: s.inventorySource,
		client: s.Hub.CensusV1alpha1().ClusterInventories(s.ClusterName),
		update: func(inventory *census.ClusterInventory, report *report) {
			var listed []clusterinfo.NodeStatus
			if info := informer.Get[*clusterinfo.ManagedClusterInfo](s.infoSource, s.hubKey()); info != nil {
				listed = info.Status.NodeList
			}
			updateInventory(&inventory.Status, report, listed, s.outcome.Load())
		},
	}
	w.Controller = controller.New("inventory", w.sync)
	return w
}

func updateInventory(status *census.ClusterInventoryStatus, report *report, listed []clusterinfo.NodeStatus, outcome *claimOutcome) {
	facts.UpdateInventory(status, &report.snapshot, report.Settled, listed)

	problems := report.problems
	if err := report.snapshot.Sockets.Err; err != nil {
		problems = append(slices.Clone(problems), err.Error())
	}
	meta.SetStatusCondition(&status.Conditions, kube.ObservedCondition(problems))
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
