package hubobjects

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/facts"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

const (
	coreWorker   clusterv1.ResourceName = "core_worker"
	socketWorker clusterv1.ResourceName = "socket_worker"
	// maxCores is far beyond any real cluster.
	maxCores = 100_000_000
)

// setCapacity writes core_worker and socket_worker. On OpenShift they come from
// the inventory's totals, because the node list may be cut.
func setCapacity(cluster *clusterv1.ManagedCluster, info *clusterinfo.ManagedClusterInfo, inventory *census.ClusterInventory) (refused []string) {
	if !meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) {
		return nil
	}
	cores, sockets := cluster.Status.Capacity[clusterv1.ResourceCPU], resource.Quantity{}

	// The claim bridges the moment when a ManagedClusterInfo has been made anew.
	if info.Status.DistributionInfo.Type == clusterinfo.DistributionOCP ||
		(info.Status.KubeVendor == "" && claimValue(cluster.Status.ClusterClaims, facts.ClaimOpenShiftID) != "") {
		if inventory == nil || inventory.Status.Capacity == nil {
			return nil
		}
		var reported bool
		workers := inventory.Status.Capacity.Workers
		cores, reported = workers[corev1.ResourceCPU]
		sockets = workers[clusterinfo.ResourceSocket]
		if !reported || !plausible(cores) || !plausible(sockets) {
			return []string{"capacity core_worker and socket_worker are not updated: the cluster reports impossible totals"}
		}
	}

	if cluster.Status.Capacity == nil {
		cluster.Status.Capacity = clusterv1.ResourceList{}
	}
	cluster.Status.Capacity[coreWorker], cluster.Status.Capacity[socketWorker] = cores, sockets
	return nil
}

func plausible(count resource.Quantity) bool {
	return count.Sign() >= 0 && count.CmpInt64(maxCores) <= 0
}
