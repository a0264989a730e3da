//go:build realocm

package e2e

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
)

// The stand-in has no install strategies, so this runs on real OCM only.
func TestPlacementsEnableAndRollOutOneClusterAtATime(t *testing.T) {
	t.Parallel()
	const placement = "installStrategy.placements[0]."
	values := func(image string) []string {
		return []string{
			"installStrategy.type=Placements", placement + "namespace=" + testbed.ManagerNamespace, placement + "name=all",
			placement + "rolloutStrategy.type=Progressive", placement + "rolloutStrategy.progressive.maxConcurrency=1",
			placement + "rolloutStrategy.progressive.minSuccessTime=20s",
			"agentConfig.customizedVariables[0].name=image", "agentConfig.customizedVariables[0].value=" + image,
		}
	}
	bed := testbed.StartForTest(t, values("census:v1")...)
	spoke, err := bed.AddSpoke(t.Context(), "a", fixture.GKE())
	expect.NoError(t, err)
	expect.NoError(t, bed.Join(t.Context(), "b", bed.Hub, fixture.Kubeadm()))
	expect.NoError(t, bed.Hub.Apply(t.Context(),
		&clusterv1beta2.ManagedClusterSetBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: testbed.ManagerNamespace, Name: "global"}, Spec: clusterv1beta2.ManagedClusterSetBindingSpec{ClusterSet: "global"},
		},
		&clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: testbed.ManagerNamespace, Name: "all"}}))
	awaitAgent(bed.View(t, "a"))
	awaitAgent(bed.View(t, "b"))

	runs := func(want ...string) func() error {
		return func() error {
			return expect.Equal(want, slices.Sorted(slices.Values(agentImages(t, spoke, bed.Hub))))
		}
	}
	expect.NoError(t, runs("census:v1", "census:v1")())
	expect.NoError(t, bed.InstallChart(t.Context(), values("census:v2")...))
	expect.Eventually(t, runs("census:v1", "census:v2"))
	expect.Throughout(t, 10*time.Second, runs("census:v1", "census:v2"))
	expect.Eventually(t, runs("census:v2", "census:v2"))
}
