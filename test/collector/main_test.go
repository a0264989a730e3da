// Package collector runs the built collector, under the chart's RBAC, against real API servers.
package collector

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/fixture"
	"github.com/cluster-census/census/test/testbed/konnectivity"
)

const collectorName = "census-collector"

var (
	// bed's hub runs the chart's manager and collector.
	bed *testbed.Bed
	// spoke has three nodes and no klusterlet. Many ManagedClusters stand for it.
	spoke *controlplane.Cluster
	// reader has the example read role on spoke.
	reader *rest.Config
	// proxy is the collector's cluster-proxy. Its programs run only in the test of tunnels.
	proxy *konnectivity.Proxy
)

func TestMain(m *testing.M) {
	// Real OCM would race the tests for the conditions of clusters and add-ons.
	_, _ = os.Unsetenv("OCM_BIN"), os.Unsetenv("OCM_SRC")
	ctx, code := context.Background(), 1
	var err error
	if bed, err = testbed.Start(ctx); err == nil {
		if err = setUp(ctx); err == nil {
			code = m.Run()
		}
		err = errors.Join(err, bed.Stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "test bed:", err)
		code = 1
	}
	os.Exit(code)
}

func setUp(ctx context.Context) (err error) {
	look := fixture.EKS(3)
	if spoke, err = bed.Plane.NewCluster(ctx, controlplane.Options{Name: "spoke", VersionSuffix: look.VersionSuffix}); err != nil {
		return err
	}
	if reader, err = prepareSpoke(ctx, spoke, look); err != nil {
		return err
	}
	if proxy, err = konnectivity.Prepare(ctx, filepath.Join(bed.Plane.Dir, "proxy")); err != nil {
		return err
	}
	for name, keys := range map[string][]string{"proxy-server-ca": {"ca.crt"}, "proxy-client": {"tls.crt", "tls.key"}} {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: testbed.ManagerNamespace, Name: name}, Data: map[string][]byte{}}
		for _, key := range keys {
			if secret.Data[key], err = os.ReadFile(filepath.Join(proxy.Dir, key)); err != nil {
				return err
			}
		}
		if err := bed.Hub.Apply(ctx, secret); err != nil {
			return err
		}
	}
	address, err := url.Parse(spoke.Config.Host)
	if err != nil {
		return err
	}
	// With a long Lease, a busy machine restarts no cluster.
	return bed.InstallChart(ctx, "logLevel=2,collector.enabled=true,collector.clusterProxy.address="+proxy.Address,
		"collector.extraArgs={--lease-duration=2m,--offline-after=3s,--cluster-quota=8Mi,--cluster-proxy-api-port="+address.Port()+"}")
}

// prepareSpoke fills a cluster, and returns credentials that have the example read role there.
func prepareSpoke(ctx context.Context, cluster *controlplane.Cluster, look fixture.Cluster) (*rest.Config, error) {
	if err := errors.Join(look.Create(ctx, cluster), applyExample(ctx, cluster, "read.yaml")); err != nil {
		return nil, err
	}
	return cluster.ServiceAccount(ctx, metav1.NamespaceSystem, collectorName)
}

func applyExample(ctx context.Context, cluster *controlplane.Cluster, name string) error {
	objects, err := controlplane.ReadFiles("../../deploy/examples/collector/" + name)
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, objects...)
}
