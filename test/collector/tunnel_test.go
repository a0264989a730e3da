package collector

import (
	"slices"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
	"github.com/cluster-census/census/test/testbed"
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

	// Other tests read this spoke too, so the change is one that alters no fact.
	const label = "node-role.kubernetes.io/tunnel"
	node := fixture.EKS(1).Nodes[0]
	follows := func(step string) {
		t.Helper()
		testbed.Patch(t, spoke.Client, node, `{"metadata":{"labels":{"`+label+`":"`+step+`"}}}`)
		expect.Eventually(t, func() error {
			listed := func(n clusterinfo.NodeStatus) bool { return n.Labels[label] == step }
			return expect.True(slices.ContainsFunc(c.Info().Status.NodeList, listed), "no node shows the step %s", step)
		})
		c.awaitReported()
	}
	follows("connected")
	expect.NoError(t, agent.Signal(syscall.SIGKILL))
	started(proxy.StartAgent(c.Name))
	follows("new-agent")

	expect.NoError(t, server.Signal(syscall.SIGKILL))
	c.awaitConnected(metav1.ConditionFalse, "TunnelUnavailable", "server cannot be reached")
	started(proxy.StartServer())
	follows("new-server")

	// The collector itself checks the cluster's certificate.
	wanted.Spec.Endpoint.CABundle = bed.Hub.Config.CAData
	c.apply(wanted)
	c.awaitConnected(metav1.ConditionFalse, "CertificateNotTrusted")
	expect.NoError(t, expect.Equal(nil, other.seen("")))
}
