package hubobjects

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/kube"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// clusterUpdate is how writing to a ManagedCluster went.
type clusterUpdate struct {
	// refused says what was not copied, and why.
	refused    []string
	appliedURL string
	err        error
}

func (c *Controller) updateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster, info *clusterinfo.ManagedClusterInfo, inventory *census.ClusterInventory) clusterUpdate {
	updated := cluster.DeepCopy()
	if c.collectionOf(cluster.Name) != nil && inventory != nil {
		// The labels for OpenShift's version come from claims, which no klusterlet may be there to report.
		updated.Status.ClusterClaims = nil
		for _, fact := range inventory.Status.Facts {
			updated.Status.ClusterClaims = append(updated.Status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: fact.Name, Value: fact.Value})
		}
	}
	result := clusterUpdate{refused: setLabels(updated, &info.Status)}
	updated.Status.ClusterClaims = cluster.Status.ClusterClaims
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

// keepSetLabels writes the labels that only census makes, and returns the cluster as stored.
func (c *Controller) keepSetLabels(ctx context.Context, cluster *clusterv1.ManagedCluster, inventory *census.ClusterInventory) (*clusterv1.ManagedCluster, clusterUpdate) {
	if inventory == nil {
		return cluster, clusterUpdate{}
	}
	updated := cluster.DeepCopy()
	result := clusterUpdate{refused: labelSets(&updated.ObjectMeta, inventory.Status.Sets)}
	if c.collectionOf(cluster.Name) != nil || metav1.HasAnnotation(cluster.ObjectMeta, annotationFacts) {
		result.refused = append(result.refused, labelFacts(&updated.ObjectMeta, &inventory.Status)...)
	}
	cluster, err := kube.Patch(ctx, c.ClusterClient, cluster, updated)
	if !apierrors.IsNotFound(err) {
		result.err = kube.Failed("write the ManagedCluster", err)
	}
	return cluster, result
}
