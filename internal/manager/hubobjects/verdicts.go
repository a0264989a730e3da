package hubobjects

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

func stale(reason, message string) metav1.Condition {
	return metav1.Condition{Type: census.ConditionCurrent, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

// current says whether an inventory's status can be believed. addOn is nil unless the add-on is enabled.
func current(cluster *clusterv1.ManagedCluster, addOn *addonv1beta1.ManagedClusterAddOn, status *census.ClusterInventoryStatus) metav1.Condition {
	if addOn == nil {
		return stale(census.ReasonAddOnDisabled, "No agent keeps this data current; enable the census add-on for the cluster")
	}
	switch available := addonv1beta1.ManagedClusterAddOnConditionAvailable; {
	case kube.IsOffline(cluster.Status.Conditions):
		return stale(census.ReasonClusterOffline, "The hub has lost touch with the cluster; check the cluster and its klusterlet")
	case meta.IsStatusConditionFalse(addOn.Status.Conditions, available):
		return stale(census.ReasonAgentStopped, "The agent has stopped renewing its Lease; check its pod")
	case meta.IsStatusConditionPresentAndEqual(addOn.Status.Conditions, available, metav1.ConditionUnknown):
		return stale(census.ReasonNotReported, "OCM has not seen the agent's Lease; if that lasts a minute, check the agent's pod")
	}
	return currentIfRead(status)
}

// currentIfRead judges the status of a cluster whose agent is running.
func currentIfRead(status *census.ClusterInventoryStatus) metav1.Condition {
	if observed := meta.FindStatusCondition(status.Conditions, census.ConditionObserved); observed != nil && observed.Reason == census.ReasonNodesUnreadable {
		return stale(census.ReasonNodesUnreadable, "The cluster's nodes cannot be read; see the Observed condition")
	}
	if status.Nodes == nil {
		return stale(census.ReasonNotReported, "The cluster's nodes have not been reported yet")
	}
	return metav1.Condition{Type: census.ConditionCurrent, Status: metav1.ConditionTrue, Reason: census.ReasonCurrent, Message: "The status follows the cluster"}
}

// claimsReported names the published facts that Placements cannot see: OCM drops claims past its cap without a word.
func claimsReported(cluster *clusterv1.ManagedCluster, inventory *census.ClusterInventory) metav1.Condition {
	if len(inventory.Status.Facts) == 0 {
		return metav1.Condition{
			Type: census.ConditionClaimsReported, Status: metav1.ConditionUnknown, Reason: census.ReasonNotReported, Message: "There are no facts yet",
		}
	}
	var missing, problems []string
	for _, fact := range inventory.Status.Facts {
		expected := !slices.Contains(inventory.Status.WithheldClaims, fact.Name) && (inventory.Spec.YieldTo == "" || !facts.IsShared(fact.Name))
		if expected && claimValue(cluster.Status.ClusterClaims, fact.Name) == "" && len(validation.IsDNS1123Subdomain(fact.Name)) == 0 {
			missing = append(missing, fact.Name)
		}
	}
	if len(missing) > 0 {
		problems = []string{
			fmt.Sprintf("%d claims have not reached the ManagedCluster's status. If ClaimsPublished is True and this lasts, OCM's cap has dropped them: %s",
				len(missing), facts.ClaimCapCure),
			"missing: " + strings.Join(missing, ", "),
		}
	}
	return kube.Condition(census.ConditionClaimsReported, "Reported", "Every published claim is in the ManagedCluster's status", "ClaimsMissing", problems)
}
