package addon

import (
	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
	"github.com/cluster-census/census/pkg/client/clientset"
)

// InventoryPatcher patches a cluster's ClusterInventory, and gives back only its metadata.
func InventoryPatcher(hub clientset.Interface, cluster string) kube.Patcher[*census.ClusterInventory] {
	return kube.BriefReplies[census.ClusterInventory]{Client: hub.CensusV1alpha1().RESTClient(), Resource: "clusterinventories", Namespace: cluster}
}

// InfoPatcher patches a cluster's ManagedClusterInfo, and gives back only its metadata.
func InfoPatcher(hub clientset.Interface, cluster string) kube.Patcher[*clusterinfo.ManagedClusterInfo] {
	return kube.BriefReplies[clusterinfo.ManagedClusterInfo]{Client: hub.ClusterInfoV1beta1().RESTClient(), Resource: "managedclusterinfos", Namespace: cluster}
}
