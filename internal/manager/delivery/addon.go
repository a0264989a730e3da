// Package delivery is the add-on as addon-framework sees it: what goes to a
// spoke, and who may talk to the hub.
package delivery

import (
	"cmp"
	"context"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/runtime"
	rbacclient "k8s.io/client-go/kubernetes/typed/rbac/v1"
	rbaclisters "k8s.io/client-go/listers/rbac/v1"
	"k8s.io/klog/v2"
	"open-cluster-management.io/addon-framework/pkg/agent"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/addon"
)

// AddOn implements addon-framework's AgentAddon.
type AddOn struct {
	Image string
	// SelfManagedCluster gets no agent, because the manager runs one for it.
	SelfManagedCluster string

	RoleBindings       rbacclient.RoleBindingsGetter
	CachedRoleBindings rbaclisters.RoleBindingLister
}

// GetAgentAddonOptions describes the add-on to the framework.
func (a *AddOn) GetAgentAddonOptions() agent.AgentAddonOptions {
	return agent.AgentAddonOptions{
		AddonName:    addon.Name,
		HealthProber: &agent.HealthProber{Type: agent.HealthProberTypeLease},
		// Otherwise an agent could start before its configuration is resolved.
		ConfigCheckEnabled: true,
		Registration: &agent.RegistrationOption{
			// A fixed agent name keeps the certificate valid when the manager restarts.
			Configurations:   agent.KubeClientSignerConfigurations(addon.Name, agentName),
			PermissionConfig: a.grantHubRights,
			CSRApproveCheck:  approve,
		},
	}
}

// Manifests returns what the cluster's ManifestWork holds. It is never empty,
// or the framework would leave the previous ManifestWork in place.
func (a *AddOn) Manifests(_ context.Context, cluster *clusterv1.ManagedCluster, addOn *addonv1beta1.ManagedClusterAddOn) ([]runtime.Object, error) {
	namespace := InstallNamespace(addOn)
	objects := []runtime.Object{sharedNamespace(namespace)}
	if cluster.Name != a.SelfManagedCluster {
		objects = append(objects, SpokeRBAC(namespace)...)
		objects = append(objects, deployment(cluster.Name, namespace, a.Image))
	}
	return objects, nil
}

// InstallNamespace is where the agent and its Lease go. It is not taken from
// the add-on's status, which the spoke can write.
func InstallNamespace(addOn *addonv1beta1.ManagedClusterAddOn) string {
	return cmp.Or(addOn.Annotations[addonv1beta1.InstallNamespaceAnnotation], addon.DefaultNamespace)
}

func approve(ctx context.Context, cluster *clusterv1.ManagedCluster, _ *addonv1beta1.ManagedClusterAddOn, csr *certificatesv1.CertificateSigningRequest) bool {
	err := checkCSR(cluster.Name, csr)
	if err != nil {
		klog.FromContext(ctx).Info("Not approving a certificate request", "csr", csr.Name, "cluster", cluster.Name, "reason", err)
	}
	return err == nil
}
