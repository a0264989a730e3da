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
	Clusters, Infos, Inventories, AddOns cache.SharedInformer
	WorkManager                          WorkManager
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

	byName := func(object metav1.Object) { queue.Enqueue(object.GetName()) }
	byCluster := func(object metav1.Object) { queue.Enqueue(ClusterOf(object)) }
	everyCluster := func(metav1.Object) {
		for _, name := range c.Clusters.GetStore().ListKeys() {
			queue.Enqueue(name)
		}
	}
	var errs []error
	for source, enqueue := range map[cache.SharedInformer]func(metav1.Object){
		c.Clusters: byName, c.Infos: byName, c.Inventories: byName, c.AddOns: byCluster,
		c.WorkManager.AddOns: byCluster, c.WorkManager.Works: byCluster, c.WorkManager.ManagementAddOn: everyCluster,
	} {
		if _, err := source.AddEventHandler(informer.OnChange(enqueue)); err != nil {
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

	// The inventory comes first, so that an agent finds its spec before anything else to write.
	inventory, inventoryErr := keep(ctx, c.ClusterClient, inventories, cluster, inventory, func(inventory *census.ClusterInventory) {
		inventory.Spec.YieldTo = c.WorkManager.yieldTo(name)
	})
	errs := []error{kube.Failed("write the ClusterInventory", inventoryErr)}

	updatedCondition := &metav1.Condition{
		Type: census.ConditionClusterUpdated, Status: metav1.ConditionTrue, Reason: "Yielded",
		Message: "work-manager's hub controller keeps the ManagedClusterInfo and the ManagedCluster's labels and capacity",
	}
	if !c.WorkManager.runsOnHub(cluster) {
		var err error
		updatedCondition, err = c.keepInfo(ctx, cluster, info, inventory)
		errs = append(errs, err)
	}

	if inventory != nil {
		updated := inventory.DeepCopy()
		mirrorConditions(&updated.Status.Conditions, cluster)
		meta.SetStatusCondition(&updated.Status.Conditions, c.maintained(name))
		if updatedCondition != nil {
			meta.SetStatusCondition(&updated.Status.Conditions, *updatedCondition)
		}
		_, err := kube.Patch(ctx, inventories, inventory, updated, "status")
		errs = append(errs, kube.Failed("write the ClusterInventory's status", err))
	}
	return errors.Join(errs...)
}

// keepInfo keeps the ManagedClusterInfo and copies from it into the ManagedCluster.
// It returns how the copying went, or nil when that is not known yet.
func (c *Controller) keepInfo(ctx context.Context, cluster *clusterv1.ManagedCluster, info *clusterinfo.ManagedClusterInfo, inventory *census.ClusterInventory) (*metav1.Condition, error) {
	infos := c.Client.ClusterInfoV1beta1().ManagedClusterInfos(cluster.Name)
	info, err := keep(ctx, c.ClusterClient, infos, cluster, info, func(info *clusterinfo.ManagedClusterInfo) {
		if configs := cluster.Spec.ManagedClusterClientConfigs; len(configs) > 0 && configs[0].URL != "" {
			info.Spec.MasterEndpoint = configs[0].URL
		}
	})
	if err = kube.Failed("write the ManagedClusterInfo", err); info == nil {
		return nil, err
	}

	result := c.updateCluster(ctx, cluster, info, inventory)
	updated := info.DeepCopy()
	updateInfoStatus(&updated.Status, cluster, result.appliedURL)
	if c.WorkManager.yieldTo(cluster.Name) == "" {
		meta.SetStatusCondition(&updated.Status.Conditions, c.maintained(cluster.Name))
	} else {
		meta.RemoveStatusCondition(&updated.Status.Conditions, census.ConditionMaintained)
	}
	_, statusErr := kube.Patch(ctx, infos, info, updated, "status")
	err = errors.Join(err, result.err, kube.Failed("write the ManagedClusterInfo's status", statusErr))
	if kube.IsStale(result.err) {
		return nil, err
	}
	return new(result.condition()), err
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
