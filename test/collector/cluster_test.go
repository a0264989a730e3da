package collector

import (
	"fmt"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/standin"
)

const secretName = "access"

var (
	optIn        = map[string]string{census.LabelAccess: "true"}
	clusterCount atomic.Int32
)

// cluster is a ManagedCluster that has no klusterlet.
type cluster struct {
	testbed.HubView
	hub *controlplane.Cluster
}

func nextName() string { return fmt.Sprint("cluster-", clusterCount.Add(1)) }

func newCluster(t testing.TB, bed *testbed.Bed) cluster {
	c := cluster{bed.View(t, nextName()), bed.Hub.Cluster}
	c.accept()
	return c
}

func (c cluster) accept() {
	expect.NoError(c.T, standin.Accept(c.T.Context(), c.hub, c.Name, nil))
	c.SetAvailable(metav1.ConditionUnknown)
}

func (c cluster) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: c.Name, Name: name}
}

func (c cluster) apply(objects ...client.Object) {
	c.T.Helper()
	expect.NoError(c.T, c.hub.Apply(c.T.Context(), objects...))
}

func (c cluster) delete(object client.Object) {
	c.T.Helper()
	expect.NoError(c.T, c.Hub.Delete(c.T.Context(), object))
}

func (c cluster) secret(labels map[string]string, key, value string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: c.meta(secretName), Data: map[string][]byte{key: []byte(value)}}
	secret.Labels = labels
	return secret
}

func (c cluster) endpoint(config *rest.Config) *census.ClusterAccess {
	return &census.ClusterAccess{ObjectMeta: c.meta(c.Name), Spec: census.ClusterAccessSpec{
		Endpoint: &census.Endpoint{URL: config.Host, CABundle: config.CAData, TokenSecret: census.SecretKey{Name: secretName}},
	}}
}

// connect gives the cluster a ClusterAccess and its Secret, or changes them.
func (c cluster) connect(config *rest.Config) {
	c.apply(c.secret(optIn, "token", config.BearerToken), c.endpoint(config))
}

func kubeconfig(t testing.TB, config *rest.Config) string {
	data, err := clientcmd.Write(controlplane.Kubeconfig("spoke", config))
	expect.NoError(t, err)
	return string(data)
}

func (c cluster) access() *census.ClusterAccess {
	return expect.Get[census.ClusterAccess](c.T, c.Hub, c.Name, c.Name)
}

func (c cluster) connected(status metav1.ConditionStatus, parts ...string) error {
	return expect.Condition(c.access().Status.Conditions, census.ConditionConnected, status, parts...)
}

func (c cluster) awaitConnected(status metav1.ConditionStatus, parts ...string) {
	c.T.Helper()
	expect.Eventually(c.T, func() error { return c.connected(status, parts...) })
}

func (c cluster) awaitInventory(conditionType string, status metav1.ConditionStatus, parts ...string) {
	c.T.Helper()
	expect.Eventually(c.T, func() error {
		return expect.Condition(c.Inventory().Status.Conditions, conditionType, status, parts...)
	})
}

// awaitReported waits until the hub objects are current and complete.
func (c cluster) awaitReported() {
	c.T.Helper()
	c.awaitConnected(metav1.ConditionTrue)
	c.awaitInventory(census.ConditionObserved, metav1.ConditionTrue)
	c.awaitInventory(census.ConditionCurrent, metav1.ConditionTrue)
	expect.Eventually(c.T, func() error { return expect.Equal(int(c.Inventory().Status.Nodes.Total), len(c.Ready())) })
}

func (c cluster) awaitReady(node string, status corev1.ConditionStatus) {
	c.T.Helper()
	expect.Eventually(c.T, func() error { return expect.Equal(status, c.Ready()[node]) })
}

func collectorLog(t testing.TB) string {
	pods := bed.Hub.Kubelet.Pods(collectorName)
	expect.NoError(t, expect.True(len(pods) == 1 && !pods[0].Exited(), "the collector does not run: %v", bed.Explain(nil)))
	return pods[0].Log()
}
