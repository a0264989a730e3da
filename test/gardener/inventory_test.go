package gardener

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
)

// This test is not parallel: the others play the collector themselves.
func TestAShootShowsInTheFleetWithNothingInstalledInIt(t *testing.T) {
	r := rigOf(install(t))
	expect.NoError(t, bed.InstallChart(t.Context(), "collector.enabled=true", "collector.replicas=1"))
	node := fixture.Node("worker-1", "aws:///eu-west-1a/i-1")
	node.Labels["worker.gardener.cloud/pool"], node.Labels[corev1.LabelTopologyRegion] = "main", "eu-west-1"
	expect.NoError(t, r.Shoot.Client.Create(t.Context(), node))
	stop := r.start()
	s := r.registered("web")

	clusters := func() string {
		output, err := exec.CommandContext(t.Context(), filepath.Join(bed.Binaries, "census"), "get", "clusters", "--no-headers", "--kubeconfig", bed.Hub.Kubeconfig).CombinedOutput()
		expect.NoError(t, expect.True(err == nil, "%v: %s", err, output))
		return strings.Join(strings.Fields(string(output)), " ")
	}
	expect.Eventually(t, func() error {
		row := clusters()
		return expect.True(strings.HasPrefix(row, s.ID+" Gardener AWS eu-west-1 ") && strings.HasSuffix(row, " Current"), "got %s", row)
	})

	s.Delete()
	s.awaitRemoved()
	expect.Eventually(t, func() error { return expect.True(!strings.Contains(clusters(), s.ID), "the Shoot is still listed") })

	stop()
	expect.NoError(t, r.Shoot.Client.Delete(t.Context(), node))
	expect.NoError(t, bed.InstallChart(t.Context()))
	expect.Eventually(t, func() error { return expect.Equal(0, len(bed.Hub.Kubelet.Pods("census-collector"))) })
}
