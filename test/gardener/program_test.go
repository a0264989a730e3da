package gardener

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/garden"
	"github.com/cluster-census/census/test/testbed/standin"
)

func TestTheChartRunsAndHandsOver(t *testing.T) {
	t.Parallel()
	i := install(t, "fleet.allowedLabels={example.com/*}", "fleet.labels.stage=live", "tolerateOutages=true", "metrics.enabled=true", "logLevel=7")
	pods := i.Deploy(bed.Binaries, 2)
	t.Cleanup(func() { expectNoToken(i, pods[0].Log()+pods[1].Log()) })
	s := newShoot(i, "web")
	s.Enable("reconcile", `{"fleet":{"labels":{"example.com/team":"a"}}}`).AwaitReady("Registered with the hub and Fleet")
	s.awaitLabel("example.com/team", "a")
	s.awaitLabel("corebundle", "true")
	s.awaitLabel("stage", "live")

	heartbeat := func() *coordinationv1.Lease {
		return expect.Get[coordinationv1.Lease](t, i.Seed.Client, i.Name, "gardener-extension-heartbeat")
	}
	expect.Eventually(t, func() error { return expect.True(heartbeat().Spec.RenewTime != nil, "no heartbeat") })
	first := heartbeat().Spec.RenewTime

	leads := func(pod *standin.Pod) bool { return strings.Contains(pod.Log(), "Extension started") }
	if leads(pods[1]) {
		pods[0], pods[1] = pods[1], pods[0]
	}
	expect.Eventually(t, func() error { return pods[1].Probe(t.Context()) })
	expect.NoError(t, expect.True(leads(pods[0]) && !leads(pods[1]), "there is not exactly one leader"))
	expect.NoError(t, expect.Equal(0, pods[0].Stop(standin.TerminationGrace)))
	s.renewTokens()
	expect.Eventually(t, s.hasCurrentTokens)
	expect.Eventually(t, func() error {
		return expect.True(first.Before(heartbeat().Spec.RenewTime), "the heartbeat has stopped")
	})
}

func TestTheChartGrantsNoMoreThanItMust(t *testing.T) {
	t.Parallel()
	i := install(t, "hub.clusterSet=shoots")
	type right = authorizationv1.ResourceAttributes
	join := func(set string) right {
		return right{Verb: "create", Group: "cluster.open-cluster-management.io", Resource: "managedclustersets", Subresource: "join", Name: set}
	}
	for _, c := range []struct {
		account *rest.Config
		right   right
		want    bool
	}{
		// OCM's webhook asks these.
		{i.HubAccount, right{Verb: "update", Group: "register.open-cluster-management.io", Resource: "managedclusters", Subresource: "accept"}, true},
		{i.HubAccount, join("shoots"), true},
		{i.HubAccount, join("default"), false},
		{i.HubAccount, right{Verb: "list", Resource: "secrets"}, false},
		{i.HubAccount, right{Verb: "delete", Resource: "namespaces"}, false},
		{i.FleetAccount, right{Verb: "get", Resource: "secrets", Namespace: "fleet-local"}, false},
		{i.SeedAccount, right{Verb: "list", Resource: "secrets"}, false},
		{i.SeedAccount, right{Verb: "get", Resource: "secrets", Name: "ca"}, false},
		{i.SeedAccount, right{Verb: "patch", Group: "extensions.gardener.cloud", Resource: "extensions", Name: "dns"}, false},
	} {
		if got := garden.May(t, c.account, c.right); got != c.want {
			t.Errorf("%+v: allowed is %t", c.right, got)
		}
	}

	theirs := &clusterv1.ManagedCluster{ObjectMeta: named("", i.Type)}
	expect.NoError(t, i.Hub.Client.Create(t.Context(), theirs))
	extension, err := client.New(i.HubAccount, client.Options{Scheme: controlplane.Scheme, DryRun: new(true)})
	expect.NoError(t, err)
	refused := func(err error) error {
		return expect.True(apierrors.IsForbidden(err) && strings.Contains(err.Error(), "the Gardener extension may"), "the policy let it pass: %v", err)
	}
	expect.Eventually(t, func() error {
		return errors.Join(
			refused(extension.Delete(t.Context(), theirs)),
			refused(extension.Create(t.Context(), &corev1.Secret{ObjectMeta: named("default", "other")})),
			refused(extension.Create(t.Context(), &corev1.Secret{ObjectMeta: named("default", "census-gardener-token"), Type: "example.com/other"})))
	})
}

func TestTheChartRefusesBadValues(t *testing.T) {
	for values, want := range map[string]string{
		"replicas=1":                             "nowhere to register Shoots",
		"hub.kubeconfig=x,logLevel=8":            "logLevel",
		"hub.kubeconfig=x,fleet.lables.a=b":      "lables",
		"hub.kubeconfig=x,image.repository=":     "image.repository is not set",
		"part=Fleet,fleet.allowedLabels={a*}":    "allowedLabels",
		"hub.kubeconfig=x,gardener.version=v1.2": "",
	} {
		if _, err := garden.Render("extension", values); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", values, err, want)
		}
	}
}

func TestBadConfigurationIsOneClearLine(t *testing.T) {
	t.Parallel()
	i := install(t)
	file := func(config *rest.Config) string {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		expect.NoError(t, controlplane.WriteKubeconfig(path, "test", config))
		return path
	}
	seed, fleet, hub := file(i.SeedAccount), "--fleet-kubeconfig="+file(i.FleetAccount), "--hub-kubeconfig="+file(i.HubAccount)
	expired := rest.CopyConfig(i.HubAccount)
	expired.BearerToken = "expired"
	for want, args := range map[string][]string{
		"give --fleet-kubeconfig, --hub-kubeconfig or both":  nil,
		"--fleet-kubeconfig: missing does not exist":         {"--fleet-kubeconfig=missing"},
		"--fleet-namespace has no effect alone":              {hub, "--fleet-namespace=a"},
		`--fleet-labels "a" is not a list of labels`:         {fleet, "--fleet-labels=a"},
		"--fleet-labels: label region is taken from":         {fleet, "--fleet-labels=region=a"},
		`--extension-type "A" is not valid`:                  {hub, "--extension-type=A"},
		"-v would log credentials":                           {hub, "-v=8"},
		"point --kubeconfig at a Gardener seed":              {hub, "--kubeconfig=" + i.Shoot.Kubeconfig},
		"point --fleet-kubeconfig at the cluster":            {"--fleet-kubeconfig=" + i.Shoot.Kubeconfig},
		"point --hub-kubeconfig at an Open Cluster":          {"--hub-kubeconfig=" + i.Shoot.Kubeconfig},
		"the credentials were rejected":                      {"--hub-kubeconfig=" + file(expired)},
		"may not hold a Lease in namespace default":          {hub, "--namespace=default"},
		"Clusters in namespace fleet-default on Fleet: forb": {fleet},
	} {
		args = append([]string{"gardener-extension", "--kubeconfig=" + seed, "--namespace=" + i.Name, "--extension-type=" + i.Type}, args...)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		output, err := exec.CommandContext(ctx, filepath.Join(bed.Binaries, "census"), args...).CombinedOutput()
		cancel()
		if err == nil || strings.Count(string(output), "\n") != 1 || !strings.Contains(string(output), want) {
			t.Errorf("want a failure with one line that holds %q, got %v:\n%s", want, err, output)
		}
	}
}
