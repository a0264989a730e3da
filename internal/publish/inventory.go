package publish

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/hubclient"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

func newInventoryWriter(s *state) *statusWriter[*census.ClusterInventory] {
	w := &statusWriter[*census.ClusterInventory]{
		state: s, kind: "ClusterInventory", source: s.inventorySource, after: s.infoTried, tried: newMilestone(),
		client: hubclient.Inventories(s.Hub, s.ClusterName),
		clone:  (*census.ClusterInventory).DeepCopy,
		update: func(inventory *census.ClusterInventory, report *report) {
			if !report.sawInventory {
				return // Another report follows.
			}
			if s.leftToCollector(inventory.Status.Conditions) {
				return
			}
			var listed []clusterinfo.NodeStatus
			if info := informer.Get[*clusterinfo.ManagedClusterInfo](s.infoSource, s.hubKey()); info != nil {
				listed = info.Status.NodeList
			}
			if s.claimSource != nil {
				updateInventory(&inventory.Status, report, listed, s.outcome.Load())
				return
			}
			updateInventory(&inventory.Status, report, listed, nil)
			inventory.Status.WithheldClaims = nil
			meta.SetStatusCondition(&inventory.Status.Conditions, metav1.Condition{
				Type: census.ConditionClaimsPublished, Status: metav1.ConditionUnknown, Reason: census.ReasonReadOnly,
				Message: "The collector writes no claims: that takes the ClusterClaim API and the role census-collector-claims",
			})
		},
	}
	w.Controller = controller.New("inventory", w.sync)
	return w
}

func updateInventory(status *census.ClusterInventoryStatus, report *report, listed []clusterinfo.NodeStatus, outcome *claimOutcome) {
	report.UpdateInventory(status, listed)

	problems := report.Problems
	if err := report.Snapshot.Sockets.Err; err != nil {
		problems = append(slices.Clone(problems), err.Error())
	}
	observed := kube.ObservedCondition(problems)
	if report.NodesLost {
		observed.Reason = census.ReasonNodesUnreadable
	}
	meta.SetStatusCondition(&status.Conditions, observed)

	meta.SetStatusCondition(&status.Conditions, configuredCondition(report))

	if report.claimVersions != nil {
		status.WithheldClaims = report.withheld
	}
	if outcome != nil {
		meta.SetStatusCondition(&status.Conditions, publishedCondition(report, outcome))
	}
}

func configuredCondition(report *report) metav1.Condition {
	problems, reason := report.RuleProblems, "RuleFailed"
	if report.mandate == yielding && report.Config.Spec.Overrides != (census.Overrides{}) {
		problems, reason = append([]string{"the overrides do not reach the claims that work-manager keeps: disable it on this cluster"}, problems...), "Yielded"
	}
	if report.configErr != nil {
		problems, reason = append([]string{"the last configuration stays in effect: " + report.configErr.Error()}, problems...), "ConfigUnusable"
	}
	condition := kube.ConfiguredCondition(report.Config.Name, problems)
	if len(problems) > 0 {
		condition.Reason = reason
	}
	return condition
}

func publishedCondition(report *report, outcome *claimOutcome) metav1.Condition {
	failedReason := "Withheld"
	if len(outcome.failures) > 0 {
		failedReason = "WriteFailed"
	} else if len(outcome.clashes) > 0 {
		failedReason = "Conflict"
	}
	reason, message := "Published", "Every claim is published"
	if report.mandate != keeping {
		reason, message = "Yielded", "work-manager keeps the ManagedClusterInfo and the claims that both know"
	}
	return kube.Condition(census.ConditionClaimsPublished, reason, message, failedReason,
		slices.Concat(outcome.failures, facts.ExplainWithheld(report.withheld), outcome.clashes))
}
