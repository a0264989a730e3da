package standin

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// HoldConfiguration is an annotation of the stand-in's own. It keeps an add-on's
// configuration unresolved, as OCM does during a rollout.
const HoldConfiguration = "testbed/hold-configuration"

// StartAddOnManager plays OCM's hub controllers: it gives each add-on its owner
// and its configuration, and deletes the add-ons of a cluster that is gone.
func StartAddOnManager(hub *controlplane.Cluster) (*Loop, error) {
	loop, ctx := newLoop()
	c, err := loop.cachedClient(ctx, hub)
	if err != nil {
		loop.Stop()
		return nil, err
	}
	loop.repeat(ctx, func(ctx context.Context) error {
		var addOns addonv1beta1.ManagedClusterAddOnList
		errs := []error{c.List(ctx, &addOns)}
		for i := range addOns.Items {
			errs = append(errs, manageAddOn(ctx, c, hub.Client, &addOns.Items[i]))
		}
		return errors.Join(errs...)
	})
	return loop, nil
}

func manageAddOn(ctx context.Context, c, live client.Client, addOn *addonv1beta1.ManagedClusterAddOn) error {
	cluster := client.ObjectKey{Name: addOn.Namespace}
	if apierrors.IsNotFound(c.Get(ctx, cluster, &clusterv1.ManagedCluster{})) && addOn.DeletionTimestamp == nil &&
		apierrors.IsNotFound(live.Get(ctx, cluster, &clusterv1.ManagedCluster{})) {
		return c.Delete(ctx, addOn)
	}

	var owner addonv1beta1.ClusterManagementAddOn
	if err := c.Get(ctx, client.ObjectKey{Name: addOn.Name}, &owner); err != nil {
		return err
	}
	if len(addOn.OwnerReferences) == 0 {
		if err := live.Get(ctx, client.ObjectKeyFromObject(&owner), &owner); err != nil || owner.DeletionTimestamp != nil {
			return err
		}
		if err := controllerutil.SetControllerReference(&owner, addOn, controlplane.Scheme); err != nil {
			return err
		}
		return c.Update(ctx, addOn)
	}
	if _, held := addOn.Annotations[HoldConfiguration]; held {
		return nil
	}
	if err := changeStatus(ctx, c, &owner, func() { listDefault(&owner) }); err != nil {
		return err
	}
	return changeStatus(ctx, c, addOn, func() {
		addOn.Status.ConfigReferences = chooseConfigs(&owner, addOn)
		setCondition(&addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionConfigured, metav1.ConditionTrue, "ConfigurationsConfigured")
	})
}

// chooseConfigs takes one config of each kind, the add-on's own before the default.
// The add-on's manager adds its hash and generation.
func chooseConfigs(owner *addonv1beta1.ClusterManagementAddOn, addOn *addonv1beta1.ManagedClusterAddOn) (chosen []addonv1beta1.ConfigReference) {
	have := addOn.DeepCopy().Status.ConfigReferences
	for i, config := range slices.Concat(addOn.Spec.Configs, owner.Spec.DefaultConfigs) {
		ofKind := func(reference addonv1beta1.ConfigReference) bool {
			return reference.ConfigGroupResource == config.ConfigGroupResource
		}
		if slices.ContainsFunc(chosen, ofKind) {
			continue
		}
		reference := addonv1beta1.ConfigReference{
			ConfigGroupResource: config.ConfigGroupResource, DesiredConfig: &addonv1beta1.ConfigSpecHash{ConfigReferent: config.ConfigReferent},
		}
		if j := slices.IndexFunc(have, ofKind); j >= 0 && have[j].DesiredConfig.ConfigReferent == config.ConfigReferent {
			reference = have[j]
		}
		if i >= len(addOn.Spec.Configs) {
			reference.DesiredConfig = owner.Status.DefaultConfigReferences[i-len(addOn.Spec.Configs)].DesiredConfig
		}
		chosen = append(chosen, reference)
	}
	return chosen
}

// listDefault names the default config in the status, where the add-on's manager adds its hash.
func listDefault(owner *addonv1beta1.ClusterManagementAddOn) {
	have := owner.Status.DefaultConfigReferences
	owner.Status.DefaultConfigReferences = nil
	for i, config := range owner.Spec.DefaultConfigs {
		desired := &addonv1beta1.ConfigSpecHash{ConfigReferent: config.ConfigReferent}
		if i < len(have) && have[i].ConfigGroupResource == config.ConfigGroupResource && have[i].DesiredConfig.ConfigReferent == config.ConfigReferent {
			desired = have[i].DesiredConfig
		}
		owner.Status.DefaultConfigReferences = append(owner.Status.DefaultConfigReferences,
			addonv1beta1.DefaultConfigReference{ConfigGroupResource: config.ConfigGroupResource, DesiredConfig: desired})
	}
}
