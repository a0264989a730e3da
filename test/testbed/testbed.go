// Package testbed runs a fleet on loopback: real API servers and real census
// processes, with a stand-in for OCM and the kubelet.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/internal/addon"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/fixture"
	"github.com/cluster-census/census/test/testbed/standin"
)

// Bed is a hub and the clusters that have joined it.
type Bed struct {
	Plane *controlplane.Plane
	Hub   *Cluster
	// Binaries is the folder of census and census-agent.
	Binaries string

	release []client.Object
	mu      sync.Mutex
	loops   []loop
}

type loop interface {
	Err() error
	Stop()
}

// Cluster is a control plane that runs its Deployments.
type Cluster struct {
	*controlplane.Cluster
	Kubelet    *standin.Kubelet
	klusterlet *standin.Loop
}

// Start starts a hub with OCM's stand-in, and census installed with these chart values.
func Start(ctx context.Context, values ...string) (*Bed, error) {
	plane, err := controlplane.Start(ctx)
	if err != nil {
		return nil, err
	}
	b := &Bed{Plane: plane}
	if err := b.startHub(ctx, values); err != nil {
		return nil, errors.Join(err, b.Stop())
	}
	return b, nil
}

func (b *Bed) startHub(ctx context.Context, values []string) (err error) {
	if b.Binaries, err = censusBinaries(ctx, b.Plane.Dir); err != nil {
		return err
	}
	hub, err := b.Plane.NewCluster(ctx, controlplane.Options{Name: "hub"})
	if err != nil {
		return err
	}
	b.Hub = &Cluster{Cluster: hub}
	if err := standin.PrepareHub(ctx, hub); err != nil {
		return err
	}
	if err := b.InstallChart(ctx, values...); err != nil {
		return err
	}
	// The garbage collector looks for new CRDs only twice a minute, so it starts after them.
	if err := hub.StartControllers(); err != nil {
		return err
	}
	if err := b.track(standin.StartAddOnManager(hub)); err != nil {
		return err
	}
	return b.startKubelet(b.Hub)
}

// censusBinaries builds the programs, unless CENSUS_BIN names their folder.
func censusBinaries(ctx context.Context, scratch string) (string, error) {
	if dir := os.Getenv("CENSUS_BIN"); dir != "" {
		return dir, nil
	}
	dir := filepath.Join(scratch, "bin")
	_, err := controlplane.Go(ctx, "build", "-trimpath", "-o", dir+"/", "github.com/cluster-census/census/cmd/...")
	return dir, err
}

func (b *Bed) track(started loop, err error) error {
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.loops = append(b.loops, started)
	}
	return err
}

func (b *Bed) startKubelet(cluster *Cluster) (err error) {
	cluster.Kubelet, err = standin.StartKubelet(cluster.Cluster, b.Binaries)
	return b.track(cluster.Kubelet, err)
}

// AddSpoke starts a cluster that looks like the fixture, and joins it to the hub.
func (b *Bed) AddSpoke(ctx context.Context, name string, look fixture.Cluster) (*Cluster, error) {
	started, err := b.Plane.NewCluster(ctx, controlplane.Options{Name: name, VersionSuffix: look.VersionSuffix})
	if err != nil {
		return nil, err
	}
	spoke := &Cluster{Cluster: started}
	if err := b.startKubelet(spoke); err != nil {
		return nil, err
	}
	return spoke, b.Join(ctx, name, spoke, look)
}

// Join fills a cluster, which may be the hub, with the fixture's objects and makes it a managed cluster.
func (b *Bed) Join(ctx context.Context, name string, cluster *Cluster, look fixture.Cluster) error {
	if err := errors.Join(standin.InstallCRDs(ctx, cluster.Cluster, standin.SpokeCRDs), look.Create(ctx, cluster.Cluster)); err != nil {
		return err
	}
	if err := standin.Accept(ctx, b.Hub.Cluster, name, nil); err != nil {
		return err
	}
	var err error
	cluster.klusterlet, err = standin.StartKlusterlet(b.Hub.Cluster, cluster.Cluster, name)
	return b.track(cluster.klusterlet, err)
}

// RemoveSpoke ends a spoke's processes. Its objects on the hub stay.
func (b *Bed) RemoveSpoke(spoke *Cluster) {
	b.mu.Lock()
	b.loops = slices.DeleteFunc(b.loops, func(l loop) bool { return l == loop(spoke.klusterlet) || l == loop(spoke.Kubelet) })
	b.mu.Unlock()
	spoke.klusterlet.Stop()
	spoke.Kubelet.Stop()
	spoke.Stop()
}

// AddOn is the ManagedClusterAddOn whose creation enables census on a cluster.
func AddOn(cluster string) *addonv1beta1.ManagedClusterAddOn {
	return &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: addon.Name}}
}

// Explain adds what the stand-in is stuck on, such as a crashed pod, to an error.
func (b *Bed) Explain(err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.loops {
		if stuck := l.Err(); stuck != nil {
			err = errors.Join(err, fmt.Errorf("stand-in: %w", stuck))
		}
	}
	return err
}

// Stop ends every process and removes every file.
func (b *Bed) Stop() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range slices.Backward(b.loops) {
		l.Stop()
	}
	return b.Plane.Stop()
}
