package standin

import (
	"context"
	"errors"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// KlusterletGroup may ask the hub for certificates.
const KlusterletGroup = "system:open-cluster-management:managed-clusters"

// PrepareHub installs OCM's CRDs and the right of klusterlets to ask for certificates.
func PrepareHub(ctx context.Context, hub *controlplane.Cluster) error {
	name := metav1.ObjectMeta{Name: "klusterlet-certificates"}
	return errors.Join(InstallCRDs(ctx, hub, HubCRDs), hub.Apply(ctx,
		&rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{certificatesv1.GroupName}, Resources: []string{"certificatesigningrequests"}, Verbs: []string{"create"},
		}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: name,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name.Name},
			Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: KlusterletGroup}},
		}))
}

// Accept makes a ManagedCluster that has joined and is available, and its namespace.
func Accept(ctx context.Context, hub *controlplane.Cluster, name string, labels map[string]string) error {
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true},
	}
	if err := hub.Apply(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
		return err
	}
	if err := hub.Client.Create(ctx, cluster); err != nil {
		return err
	}
	created := cluster.DeepCopy()
	setCondition(&cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue, "HubClusterAdminAccepted")
	setCondition(&cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined, metav1.ConditionTrue, "ManagedClusterJoined")
	setCondition(&cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionTrue, "ManagedClusterAvailable")
	return hub.Client.Status().Patch(ctx, cluster, client.MergeFrom(created))
}

func setCondition(conditions *[]metav1.Condition, conditionType string, status metav1.ConditionStatus, reason string) {
	meta.SetStatusCondition(conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason})
}
