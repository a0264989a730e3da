// Package hubobjects keeps each cluster's ManagedClusterInfo and
// ClusterInventory, and copies what its agent reports into its ManagedCluster.
package hubobjects

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
	"github.com/cluster-census/census/pkg/client/clientset"
)

const workers = 4

// Controller reconciles by cluster name. Its informers must have synced before it runs.
type Controller struct {
	ClusterClient clusterclient.ManagedClusterInterface
	Client        clientset.Interface
	// Infos must use TrimInfo.
	Clusters, Infos, Inventories cache.SharedInformer
	// CopyClientConfig lets a spoke set its own API URL and CA on the hub.
	CopyClientConfig bool
}

// TrimInfo is a cache transform. Of the node list, the hub only needs to know whether it is empty.
func TrimInfo(object any) (any, error) {
	if info, ok := object.(*clusterinfo.ManagedClusterInfo); ok {
		if len(info.Status.NodeList) > 0 {
			info.Status.NodeList = make([]clusterinfo.NodeStatus, 1)
		}
		ocp := &info.Status.DistributionInfo.OCP
		ocp.VersionHistory, ocp.VersionAvailableUpdates, ocp.AvailableUpdates = nil, nil, nil
	}
	return informer.DropManagedFields(object)
}

// Run works until ctx ends.
func (c *Controller) Run(ctx context.Context) error {
	queue := controller.New("hub-objects", c.sync)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var errs []error
	for _, source := range []cache.SharedInformer{c.Clusters, c.Infos, c.Inventories} {
		if _, err := source.AddEventHandler(informer.OnChange(func(object metav1.Object) { queue.Enqueue(object.GetName()) })); err != nil {
			errs = append(errs, err)
			cancel()
		}
	}
	queue.Run(ctx, workers)
	return errors.Join(errs...)
}

func (c *Controller) sync(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*kube.RequestTimeout)
	defer cancel()
	key := cache.NewObjectName(name, name).String()
	cluster := informer.Get[*clusterv1.ManagedCluster](c.Clusters, name)
	info := informer.Get[*clusterinfo.ManagedClusterInfo](c.Infos, key)
	inventory := informer.Get[*census.ClusterInventory](c.Inventories, key)
	infos := c.Client.ClusterInfoV1beta1().ManagedClusterInfos(name)
	inventories := c.Client.CensusV1alpha1().ClusterInventories(name)

	if cluster == nil || cluster.DeletionTimestamp != nil {
		return errors.Join(removeOrphan(ctx, c.ClusterClient, infos, info), removeOrphan(ctx, c.ClusterClient, inventories, inventory))
	}

	info, infoErr := keep(ctx, c.ClusterClient, infos, cluster, info, func(info *clusterinfo.ManagedClusterInfo) {
		if configs := cluster.Spec.ManagedClusterClientConfigs; len(configs) > 0 && configs[0].URL != "" {
			info.Spec.MasterEndpoint = configs[0].URL
		}
	})
	inventory, inventoryErr := keep(ctx, c.ClusterClient, inventories, cluster, inventory, func(*census.ClusterInventory) {})
	errs := []error{kube.Failed("write the ManagedClusterInfo", infoErr), kube.Failed("write the ClusterInventory", inventoryErr)}

	var result clusterUpdate
	if info != nil {
		result = c.updateCluster(ctx, cluster, info, inventory)
		updated := info.DeepCopy()
		updateInfoStatus(&updated.Status, cluster, result.appliedURL)
		_, err := kube.Patch(ctx, infos, info, updated, "status")
		errs = append(errs, result.err, kube.Failed("write the ManagedClusterInfo's status", err))
	}
	if inventory != nil {
		updated := inventory.DeepCopy()
		mirrorConditions(&updated.Status.Conditions, cluster)
		if info != nil && !kube.IsStale(result.err) {
			meta.SetStatusCondition(&updated.Status.Conditions, result.condition())
		}
		_, err := kube.Patch(ctx, inventories, inventory, updated, "status")
		errs = append(errs, kube.Failed("write the ClusterInventory's status", err))
	}
	return errors.Join(errs...)
}

// clusterUpdate is how writing to a ManagedCluster went.
type clusterUpdate struct {
	// refused says what was not copied, and why.
	refused    []string
	appliedURL string
	err        error
}

func (c *Controller) updateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster, info *clusterinfo.ManagedClusterInfo, inventory *census.ClusterInventory) clusterUpdate {
	updated := cluster.DeepCopy()
	result := clusterUpdate{refused: setLabels(updated, &info.Status)}
	ocp := info.Status.DistributionInfo.OCP
	url := ""
	if c.CopyClientConfig && ocp.ManagedClusterClientConfig.URL != "" {
		if err := setClientConfig(&updated.Spec, ocp); err != nil {
			result.refused = append(result.refused, err.Error())
		} else {
			url = ocp.ManagedClusterClientConfig.URL
		}
	}
	cluster, err := kube.Patch(ctx, c.ClusterClient, cluster, updated)
	if err == nil {
		result.appliedURL = url
	}

	updated = cluster.DeepCopy()
	result.refused = append(result.refused, setCapacity(updated, info, inventory)...)
	_, statusErr := kube.Patch(ctx, c.ClusterClient, cluster, updated, "status")
	if err = errors.Join(err, statusErr); !apierrors.IsNotFound(err) {
		result.err = kube.Failed("write the ManagedCluster", err)
	}
	return result
}

func (u clusterUpdate) condition() metav1.Condition {
	if u.err != nil {
		return kube.Condition(census.ConditionClusterUpdated, "", "", "WriteFailed", append(u.refused, u.err.Error()))
	}
	return kube.Condition(census.ConditionClusterUpdated, "Updated", "The ManagedCluster follows what its agent reports", "ValueRefused", u.refused)
}
