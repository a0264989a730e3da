// Package gardener tests the Gardener extension and the facts for Fleet on four
// API servers that all tests share, under the RBAC that census ships.
package gardener

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/internal/gardener"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/faults"
	"github.com/cluster-census/census/test/testbed/garden"
)

// quietTime is far longer than the extension takes to answer an event.
const quietTime = time.Second

var bed *testbed.Bed

// landscape starts with the first test that needs it.
var landscape = sync.OnceValues(func() (garden.Landscape, error) {
	var err error
	if bed, err = testbed.Start(context.Background()); err != nil {
		return garden.Landscape{}, err
	}
	return garden.Start(context.Background(), bed.Plane, bed.Hub.Cluster)
})

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	code := m.Run()
	if bed != nil {
		if err := bed.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "test bed:", err)
			code = 1
		}
	}
	os.Exit(code)
}

var installations atomic.Int32

// install gives a test an Extension type of its own.
func install(t testing.TB, values ...string) *garden.Installation {
	l, err := landscape()
	expect.NoError(t, err)
	return l.Install(t, fmt.Sprint("census", installations.Add(1)), values...)
}

// rig is an installation whose extension runs inside the test.
type rig struct {
	*garden.Installation
	options                      gardener.Options
	seedLink, fleetLink, hubLink faults.Link
	logger                       logr.Logger

	mu sync.Mutex
	// history holds every state of the installation's Extensions.
	history []*unstructured.Unstructured
	// compared counts those that expectSteps has seen.
	compared int
}

func newRig(t *testing.T, values ...string) *rig {
	t.Parallel()
	return rigOf(install(t, values...))
}

// rigOf also checks, when the test ends, that no token reached a log, a status or an event.
func rigOf(i *garden.Installation) *rig {
	r := &rig{Installation: i, logger: ktesting.NewLogger(ktesting.NopTL{}, ktesting.NewConfig(ktesting.Verbosity(7), ktesting.BufferLogs(true)))}
	r.options = gardener.Options{
		Seed: r.seedLink.Wrap(i.SeedAccount), Fleet: r.fleetLink.Wrap(i.FleetAccount), Hub: r.hubLink.Wrap(i.HubAccount),
		Namespace: i.Name, Type: i.Type,
		FleetPolicy: gardener.FleetPolicy{Namespace: i.FleetNamespace, Labels: map[string]string{"corebundle": "true"}},
	}

	extensions := (&garden.Shoot{Installation: i}).ExtensionObject().GroupVersionKind().GroupVersion().WithResource("extensions")
	watch, err := dynamic.NewForConfigOrDie(i.Seed.Config).Resource(extensions).Watch(i.T.Context(), metav1.ListOptions{FieldSelector: "metadata.name=" + i.Type})
	expect.NoError(i.T, err)
	go func() {
		for event := range watch.ResultChan() {
			if extension, ok := event.Object.(*unstructured.Unstructured); ok {
				r.mu.Lock()
				r.history = append(r.history, extension)
				r.mu.Unlock()
			}
		}
	}()
	i.T.Cleanup(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		expectNoToken(i, r.log()+fmt.Sprint(r.history))
	})
	return r
}

func (r *rig) log() string { return r.logger.GetSink().(ktesting.Underlier).GetBuffer().String() }

func expectNoToken(i *garden.Installation, text string) {
	for _, cluster := range []*controlplane.Cluster{i.Seed, i.Shoot, i.Fleet, i.Hub} {
		var events corev1.EventList
		expect.NoError(i.T, cluster.Client.List(context.Background(), &events))
		text += events.String()
	}
	for _, token := range append(i.Tokens(), i.SeedAccount.BearerToken, i.FleetAccount.BearerToken, i.HubAccount.BearerToken) {
		// Inside a Secret's data, the token can start at any of base64's three offsets.
		end := token[len(token)-32:]
		encode := base64.StdEncoding.EncodeToString
		for _, form := range []string{end, encode([]byte(end[:30])), encode([]byte(end[1:31])), encode([]byte(end[2:]))} {
			if strings.Contains(text, form) {
				i.T.Error("a token is in a log, a status or an event")
			}
		}
	}
}

func (r *rig) start() (stop func()) {
	ctx, cancel := context.WithCancel(klog.NewContext(r.T.Context(), r.logger))
	options, done := r.options, make(chan struct{})
	go func() {
		defer close(done)
		if err := gardener.Run(ctx, options); err != nil {
			r.T.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	r.T.Cleanup(stop)
	return stop
}

func (r *rig) writes() []string {
	return append(append(r.seedLink.Writes(), r.fleetLink.Writes()...), r.hubLink.Writes()...)
}

func (r *rig) settle() { expect.Quiet(r.T, quietTime/2, func() int { return len(r.writes()) }) }

// expectNoWrites does something, and checks that the extension writes nothing because of it.
func (r *rig) expectNoWrites(action func()) {
	r.T.Helper()
	r.settle()
	before := r.writes()
	action()
	expect.Throughout(r.T, quietTime, func() error { return expect.Equal(before, r.writes()) })
}

// shoot adds what the targets hold of a Shoot.
type shoot struct{ *garden.Shoot }

func newShoot(i *garden.Installation, name string) shoot { return shoot{i.NewShoot(i.Type, name)} }

func (r *rig) enable(name string) shoot {
	s := newShoot(r.Installation, name)
	s.Enable("reconcile", "")
	return s
}

func (r *rig) registered(name string) shoot {
	r.T.Helper()
	s := r.enable(name)
	s.AwaitReady("Registered")
	return s
}

func (s shoot) fleetClusterIn(namespace string) *unstructured.Unstructured {
	cluster := garden.FleetCluster(namespace, s.ID)
	expect.NoError(s.T, client.IgnoreNotFound(s.Fleet.Client.Get(s.T.Context(), client.ObjectKeyFromObject(cluster), cluster)))
	return cluster
}

func (s shoot) fleetCluster() *unstructured.Unstructured { return s.fleetClusterIn(s.FleetNamespace) }

func (s shoot) fleetObjects(namespace string) []client.Object {
	return []client.Object{garden.FleetCluster(namespace, s.ID), &corev1.Secret{ObjectMeta: named(namespace, s.ID+"-kubeconfig")}}
}

func (s shoot) hubObjects() []client.Object {
	return []client.Object{
		&clusterv1.ManagedCluster{ObjectMeta: named("", s.ID)}, &census.ClusterAccess{ObjectMeta: named(s.ID, s.ID)},
		&corev1.Secret{ObjectMeta: named(s.ID, "census-gardener-token")},
	}
}

// fleetConfig finds the credentials as Fleet does. It is empty while there are none.
func (s shoot) fleetConfig() *rest.Config {
	name, _, _ := unstructured.NestedString(s.fleetCluster().Object, "spec", "kubeConfigSecret")
	if name == "" {
		return &rest.Config{}
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(expect.Get[corev1.Secret](s.T, s.Fleet.Client, s.FleetNamespace, name).Data["value"])
	if err != nil {
		return &rest.Config{}
	}
	return config
}

// hubConfig finds the credentials as the collector does.
func (s shoot) hubConfig() *rest.Config {
	endpoint := expect.Get[census.ClusterAccess](s.T, s.Hub.Client, s.ID, s.ID).Spec.Endpoint
	if endpoint == nil {
		return &rest.Config{}
	}
	secret := expect.Get[corev1.Secret](s.T, s.Hub.Client, s.ID, endpoint.TokenSecret.Name)
	if secret.Labels[census.LabelAccess] != "true" {
		return &rest.Config{}
	}
	return &rest.Config{Host: endpoint.URL, TLSClientConfig: rest.TLSClientConfig{CAData: endpoint.CABundle}, BearerToken: string(secret.Data[endpoint.TokenSecret.Key])}
}

// token returns the seed's token for Fleet (0) or the inventory (1).
func (s shoot) token(consumer int) string {
	return string(expect.Get[corev1.Secret](s.T, s.Seed.Client, s.ID, s.SeedObjects()[consumer].GetName()).Data["token"])
}

func (s shoot) hasCurrentTokens() error {
	return errors.Join(
		expect.True(s.token(0) != "" && s.fleetConfig().BearerToken == s.token(0), "Fleet lacks the token of %s", s.ID),
		expect.True(s.token(1) != "" && s.hubConfig().BearerToken == s.token(1), "the hub lacks the token of %s", s.ID))
}

func (s shoot) renewTokens() {
	fleet, inventory := s.token(0), s.token(1)
	s.RenewTokens()
	expect.Eventually(s.T, func() error { return expect.True(s.token(0) != fleet && s.token(1) != inventory, "no new tokens") })
}

func (s shoot) gone(cluster *controlplane.Cluster, objects ...client.Object) (err error) {
	for _, object := range objects {
		err = errors.Join(err, expect.Gone(s.T, cluster.Client, object))
	}
	return err
}

func (s shoot) unregistered() error {
	return errors.Join(s.gone(s.Fleet, s.fleetObjects(s.FleetNamespace)...), s.gone(s.Hub, s.hubObjects()...))
}

func (s shoot) awaitRemoved() {
	s.T.Helper()
	s.AwaitDeleted()
	expect.NoError(s.T, s.gone(s.Seed, s.SeedObjects()...))
	expect.Eventually(s.T, s.unregistered)
}

// awaitLabel waits for a label of the Fleet Cluster, or with "" for it to go.
func (s shoot) awaitLabel(key, value string) {
	s.T.Helper()
	expect.Eventually(s.T, func() error { return expect.Equal(value, s.fleetCluster().GetLabels()[key]) })
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}
