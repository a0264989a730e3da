package manager

import (
	"context"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/cluster-census/census/internal/addon"
	"github.com/cluster-census/census/internal/kube"
)

const (
	installOCM = "point --kubeconfig at an Open Cluster Management hub, or make one with clusteradm init"
	upgradeOCM = "upgrade the hub to Open Cluster Management 1.2 or later"
)

var ocmAPIs = []kube.Requirement{
	{Resource: schema.GroupVersion(clusterv1.GroupVersion).WithResource("managedclusters"), Cure: installOCM},
	{Resource: schema.GroupVersion(workv1.GroupVersion).WithResource("manifestworks"), Cure: installOCM},
	{Resource: schema.GroupVersion(addonv1beta1.GroupVersion).WithResource("managedclusteraddons"), Cure: upgradeOCM},
	{Resource: schema.GroupVersion(addonv1beta1.GroupVersion).WithResource("clustermanagementaddons"), Cure: upgradeOCM},
	{Resource: schema.GroupVersion(addonv1beta1.GroupVersion).WithResource("addondeploymentconfigs"), Cure: upgradeOCM},
}

// preflight finds what would otherwise be retried for ever, before the election,
// so that a replica that cannot work never takes the place of one that can.
func preflight(ctx context.Context, clients *clients, options Options) error {
	if err := kube.Require(ctx, options.Hub, "the hub", slices.Concat(ocmAPIs, addon.HubAPIs, []kube.Requirement{addon.ConfigAPI})...); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
	defer cancel()
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: leaderLease}}
	_, err := clients.kube.CoordinationV1().Leases(options.Namespace).Create(ctx, lease, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	switch {
	case err == nil, apierrors.IsAlreadyExists(err):
		return nil
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the namespace %s does not exist on the hub; create it, or name another with --namespace", options.Namespace)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("the manager may not hold a Lease in namespace %s; set --namespace to the one that the chart was installed in", options.Namespace)
	}
	return kube.Failed("reach the Leases in namespace "+options.Namespace, err)
}
