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

// updateCluster copies what a cluster reports into its ManagedCluster.
// inventory is nil while there is none, and info while work-manager's hub controller copies from it.
func (c *Controller) updateCluster(ctx context.Context, cluster *clusterv1.ManagedCluster, info *clusterinfo.ManagedClusterInfo,
	inventory *census.ClusterInventory, collected bool,
) clusterUpdate {
	var result clusterUpdate
	var errs []error
	// Each part is a write of its own, so that a refused one holds no other back.
	write := func(change func(*clusterv1.ManagedCluster) (refused []string), subresources ...string) (err error) {
		updated := cluster.DeepCopy()
		result.refused = append(result.refused, change(updated)...)
		cluster, err = kube.Patch(ctx, c.ClusterClient, cluster, updated, subresources...)
		errs = append(errs, err)
		return err
	}

	_ = write(func(updated *clusterv1.ManagedCluster) []string { return label(updated, info, inventory, collected) })
	if info != nil {
		if ocp := info.Status.DistributionInfo.OCP; c.CopyClientConfig && ocp.ManagedClusterClientConfig.URL != "" {
			var invalid error
			if err := write(func(updated *clusterv1.ManagedCluster) []string {
				if invalid = setClientConfig(&updated.Spec, ocp); invalid != nil {
					return []string{invalid.Error()}
				}
				return nil
			}); err == nil && invalid == nil {
				result.appliedURL = ocp.ManagedClusterClientConfig.URL
			}
		}
		_ = write(func(updated *clusterv1.ManagedCluster) []string { return setCapacity(updated, info, inventory) }, "status")
	}
	if err := errors.Join(errs...); !apierrors.IsNotFound(err) {
		result.err = kube.Failed("write the ManagedCluster", err)
	}
	return result
}

// label sets every label that census keeps on a ManagedCluster.
func label(cluster *clusterv1.ManagedCluster, info *clusterinfo.ManagedClusterInfo, inventory *census.ClusterInventory, collected bool) (refused []string) {
	if info != nil {
		claims := cluster.Status.ClusterClaims
		if collected && inventory != nil {
			// The labels for OpenShift's version come from claims, which no klusterlet may be there to report.
			claims = nil
			for _, fact := range inventory.Status.Facts {
				claims = append(claims, clusterv1.ManagedClusterClaim{Name: fact.Name, Value: fact.Value})
			}
		}
		refused = setLabels(&cluster.ObjectMeta, &info.Status, claims)
	}
	if inventory == nil {
		return refused
	}
	refused = append(refused, labelSets(&cluster.ObjectMeta, inventory.Status.Sets)...)
	if collected || metav1.HasAnnotation(cluster.ObjectMeta, annotationFacts) {
		refused = append(refused, labelFacts(&cluster.ObjectMeta, &inventory.Status)...)
	}
	return refused
}

func (u clusterUpdate) condition() metav1.Condition {
	if u.err != nil {
		return kube.Condition(census.ConditionClusterUpdated, "", "", "WriteFailed", append(u.refused, u.err.Error()))
	}
	return kube.Condition(census.ConditionClusterUpdated, "Updated", "The ManagedCluster follows what its agent reports", "ValueRefused", u.refused)
}
