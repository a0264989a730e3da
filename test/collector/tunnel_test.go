package collector

import (
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
)

func TestTunnel(t *testing.T) {
	t.Parallel()
	started := func(process *controlplane.Process, err error) *controlplane.Process {
		expect.NoError(t, err)
		t.Cleanup(func() { process.Stop(0) })
		return process
	}
	// An agent finds its API server under the cluster's name.
	c := cluster{bed.View(t, "localhost"), bed.Hub.Cluster}
	c.accept()

	// Seen from the hub, the cluster's URL leads to another server.
	other := newFront(t, reader)
	wanted := c.endpoint(reader)
	wanted.Spec.Endpoint.URL = other.server.URL
	c.apply(c.secret(optIn, "token", reader.BearerToken), wanted)
	c.awaitConnected(metav1.ConditionFalse, "CertificateNotTrusted")

	server := started(proxy.StartServer())
	wanted.Spec.Tunnel = census.TunnelClusterProxy
	c.apply(wanted)
	c.awaitConnected(metav1.ConditionFalse, "TunnelUnavailable", "add-on")
	agent := started(proxy.StartAgent(c.Name))
	c.awaitReported()

	node := fixture.EKS(1).Nodes[0].Name
	follows := func(status corev1.ConditionStatus) {
		t.Helper()
		expect.NoError(t, fixture.Heartbeat(t.Context(), spoke.Client, node, status))
		c.awaitReady(node, status)
		c.awaitReported()
	}
	follows(corev1.ConditionFalse)
	expect.NoError(t, agent.Signal(syscall.SIGKILL))
	started(proxy.StartAgent(c.Name))
	follows(corev1.ConditionUnknown)

	expect.NoError(t, server.Signal(syscall.SIGKILL))
	c.awaitConnected(metav1.ConditionFalse, "TunnelUnavailable", "server cannot be reached")
	started(proxy.StartServer())
	follows(corev1.ConditionTrue)

	// The collector itself checks the cluster's certificate.
	wanted.Spec.Endpoint.CABundle = bed.Hub.Config.CAData
	c.apply(wanted)
	c.awaitConnected(metav1.ConditionFalse, "CertificateNotTrusted")
	expect.NoError(t, expect.Equal(nil, other.seen("")))
}
