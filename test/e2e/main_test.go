// Package e2e tests the built programs, as the chart and ManifestWork deliver them.
package e2e

import (
	"errors"
	"os"
	"testing"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
	"github.com/cluster-census/census/test/testbed/standin"
)

const (
	agentName   = "census-agent"
	managerName = "census-manager"
)

var bed *testbed.Bed

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	os.Exit(testbed.RunTests(m, &bed))
}

func addSpoke(t testing.TB, name string, look fixture.Cluster, options ...testbed.JoinOption) (*testbed.Cluster, testbed.HubView) {
	spoke, err := bed.AddSpoke(t.Context(), name, look, options...)
	expect.NoError(t, err)
	t.Cleanup(func() { bed.RemoveSpoke(spoke) })
	return spoke, bed.View(t, name)
}

// enable creates the add-on, and waits until its agent is healthy and has reported.
func enable(view testbed.HubView, addOn *addonv1beta1.ManagedClusterAddOn) {
	view.T.Helper()
	expect.NoError(view.T, view.Hub.Create(view.T.Context(), addOn))
	awaitAgent(view)
}

func awaitAgent(view testbed.HubView) {
	view.T.Helper()
	expect.Eventually(view.T, func() error {
		return errors.Join(
			expect.Condition(view.AddOn().Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable, metav1.ConditionTrue, "LeaseUpdated"),
			expect.Condition(view.Info().Status.Conditions, clusterinfo.ConditionSynced, metav1.ConditionTrue))
	})
}

func requests(t testing.TB, cluster *testbed.Cluster, userAgent string) []controlplane.Request {
	all, err := cluster.Requests(userAgent)
	expect.NoError(t, err)
	return all
}

func claims(t testing.TB, cluster *testbed.Cluster) map[string]clusterv1alpha1.ClusterClaim {
	var list clusterv1alpha1.ClusterClaimList
	expect.NoError(t, cluster.Client.List(t.Context(), &list))
	byName := map[string]clusterv1alpha1.ClusterClaim{}
	for _, claim := range list.Items {
		byName[claim.Name] = claim
	}
	return byName
}

// awaitNewPod waits until the one agent on the cluster is not old.
func awaitNewPod(t testing.TB, cluster *testbed.Cluster, old *standin.Pod) {
	t.Helper()
	expect.Eventually(t, func() error {
		pods := cluster.Kubelet.Pods(agentName)
		if len(pods) != 1 || pods[0] == old {
			return errors.New("the agent has not been replaced")
		}
		return pods[0].Probe(t.Context())
	})
}

// expectReporting adds a node that changes no claim, and waits until the hub lists it.
func expectReporting(view testbed.HubView, spoke *testbed.Cluster, node string) {
	view.T.Helper()
	virtual := fixture.Node(node, "")
	virtual.Labels["type"] = "virtual-kubelet"
	expect.NoError(view.T, spoke.Client.Create(view.T.Context(), virtual))
	expect.Eventually(view.T, func() error { return expect.Equal("True", view.Ready()[node]) })
}
