package e2e

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/manager/delivery"
	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
)

func workerCapacity(view testbed.HubView) []string {
	capacity := view.ManagedCluster().Status.Capacity
	var values []string
	for _, quantity := range []resource.Quantity{capacity["core_worker"], capacity["socket_worker"]} {
		values = append(values, quantity.String())
	}
	return values
}

func TestAddOnFromEnableToDisable(t *testing.T) {
	t.Parallel()
	const namespace = "inventory"
	look := fixture.OpenShift(3)
	spoke, view := addSpoke(t, "billing", look)
	addOn := testbed.AddOn(view.Name)
	addOn.Annotations = map[string]string{addonv1beta1.InstallNamespaceAnnotation: namespace}
	enable(view, addOn)

	t.Log("the hub knows the cluster")
	expect.Eventually(t, func() error {
		return expect.Equal(map[string]string{
			"cloud": "Azure", "vendor": "OpenShift", "clusterID": "7d1f3c52-6a0e-4b8d-9c44-2f5e8a1b6d90",
			"openshiftVersion": "4.16.3", "openshiftVersion-major": "4", "openshiftVersion-major-minor": "4.16",
		}, view.ManagedCluster().Labels)
	})
	expect.Eventually(t, func() error { return expect.Equal([]string{"12", "0"}, workerCapacity(view)) })
	expect.Eventually(t, func() error {
		return expect.Equal("4.16", expect.Get[clusterv1alpha1.ClusterClaim](t, spoke.Client, "", "openshiftversion-major-minor").Spec.Value)
	})
	expect.NoError(t, expect.Equal(13, len(view.ManagedCluster().Status.ClusterClaims)))

	t.Log("it follows a node")
	expect.NoError(t, fixture.Heartbeat(t.Context(), spoke.Client, look.Nodes[2].Name, corev1.ConditionFalse))
	expect.Eventually(t, func() error { return expect.Equal(corev1.ConditionFalse, view.Ready()[look.Nodes[2].Name]) })

	t.Log("the agent is alive, and used its own identities")
	pod := spoke.Kubelet.Pods(agentName)[0]
	expect.NoError(t, pod.Probe(t.Context()))
	expect.NoError(t, expect.Equal("system:serviceaccount:inventory:census-agent", requests(t, spoke, agentName)[0].User))

	t.Log("disabling removes the agent and its rights, and leaves the namespace and the claims")
	expect.NoError(t, view.Hub.Delete(t.Context(), addOn))
	expect.Eventually(t, func() error { return expect.Equal("", view.Work().Name) })
	expect.Eventually(t, func() error {
		return expect.Gone(t, view.Hub, &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: view.Name, Name: delivery.HubRole}})
	})
	expect.NoError(t, expect.Gone(t, spoke.Client, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: agentName}}))
	for _, object := range delivery.SpokeRBAC(namespace) {
		expect.NoError(t, expect.Gone(t, spoke.Client, object.(client.Object)))
	}
	expect.NoError(t, expect.Equal(0, pod.ExitCode()))
	expect.NoError(t, expect.Equal(corev1.NamespaceActive, expect.Get[corev1.Namespace](t, spoke.Client, "", namespace).Status.Phase))
	expect.NoError(t, expect.Equal("OpenShift", expect.Get[clusterv1alpha1.ClusterClaim](t, spoke.Client, "", facts.ClaimProduct).Spec.Value))
}
