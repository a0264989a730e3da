// Package testbed runs a fleet on loopback: real API servers and real census
// processes, with a stand-in for the kubelet and, unless OCM_BIN and OCM_SRC are set, for OCM.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/fixture"
	"github.com/cluster-census/census/test/testbed/realocm"
	"github.com/cluster-census/census/test/testbed/standin"
)

// Bed is a hub and the clusters that have joined it.
type Bed struct {
	Plane *controlplane.Plane
	Hub   *Cluster
	// Binaries is the folder of census and census-agent.
	Binaries string
	// OCM is nil when the stand-in plays its part.
	OCM *realocm.OCM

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
	klusterlet loop
}

// Start starts a hub with OCM, and census installed with these chart values.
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
	if b.Binaries, err = CensusBinaries(ctx, b.Plane.Dir); err != nil {
		return err
	}
	hub, err := b.Plane.NewCluster(ctx, controlplane.Options{Name: "hub"})
	if err != nil {
		return err
	}
	b.Hub = &Cluster{Cluster: hub}
	if err := b.startOCM(ctx); err != nil {
		return err
	}
	if err := b.InstallChart(ctx, values...); err != nil {
		return err
	}
	// The garbage collector looks for new CRDs only twice a minute, so it starts after them.
	if err := hub.StartControllers(); err != nil {
		return err
	}
	return b.startKubelet(b.Hub)
}

func (b *Bed) startOCM(ctx context.Context) (err error) {
	if b.OCM, err = realocm.FromEnv(); err != nil {
		return err
	}
	if b.OCM != nil {
		return b.track(b.OCM.StartHub(ctx, b.Hub.Cluster))
	}
	if err := standin.PrepareHub(ctx, b.Hub.Cluster); err != nil {
		return err
	}
	return b.track(standin.StartAddOnManager(b.Hub.Cluster))
}

// JoinOption changes how a spoke's klusterlet runs.
type JoinOption func(*standin.Klusterlet)

// WithTokenDriver has the klusterlet give add-ons tokens in place of certificates.
func WithTokenDriver(k *standin.Klusterlet) { k.TokenDriver = true }

// WithProxiedHub spells the hub's host "LocalHost". Go sends that through a
// proxy, which it never does for "localhost" or a loopback address.
func WithProxiedHub(k *standin.Klusterlet) {
	hub := *k.Hub
	hub.Config = rest.CopyConfig(hub.Config)
	hub.Config.Host = strings.Replace(hub.Config.Host, "127.0.0.1", "LocalHost", 1)
	k.Hub = &hub
}

// HostedOn runs the klusterlet on another cluster, which has joined.
func HostedOn(hosting *Cluster) JoinOption {
	return func(k *standin.Klusterlet) { k.Hosting = hosting.Cluster }
}

// CensusBinaries builds the programs, unless CENSUS_BIN names their folder.
func CensusBinaries(ctx context.Context, scratch string) (string, error) {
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
func (b *Bed) AddSpoke(ctx context.Context, name string, look fixture.Cluster, options ...JoinOption) (*Cluster, error) {
	started, err := b.Plane.NewCluster(ctx, controlplane.Options{Name: name, VersionSuffix: look.VersionSuffix})
	if err != nil {
		return nil, err
	}
	spoke := &Cluster{Cluster: started}
	if err := b.startKubelet(spoke); err != nil {
		return nil, err
	}
	return spoke, b.Join(ctx, name, spoke, look, options...)
}

// Join fills a cluster, which may be the hub, with the fixture's objects and makes it a managed cluster.
func (b *Bed) Join(ctx context.Context, name string, cluster *Cluster, look fixture.Cluster, options ...JoinOption) (err error) {
	if err := look.Create(ctx, cluster.Cluster); err != nil {
		return err
	}
	klusterlet := standin.Klusterlet{Name: name, Hub: b.Hub.Cluster, Spoke: cluster.Cluster}
	for _, option := range options {
		option(&klusterlet)
	}
	if b.OCM != nil {
		cluster.klusterlet, err = b.OCM.Join(ctx, klusterlet)
	} else {
		cluster.klusterlet, err = standin.Join(ctx, klusterlet)
	}
	return b.track(cluster.klusterlet, err)
}

// RemoveSpoke ends a spoke's processes. Its objects on the hub stay.
func (b *Bed) RemoveSpoke(spoke *Cluster) {
	b.mu.Lock()
	b.loops = slices.DeleteFunc(b.loops, func(l loop) bool { return l == spoke.klusterlet || l == loop(spoke.Kubelet) })
	b.mu.Unlock()
	spoke.klusterlet.Stop()
	spoke.Kubelet.Stop()
	spoke.Stop()
}

// Explain adds what the stand-in is stuck on, such as a crashed pod, to an error.
func (b *Bed) Explain(err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.loops {
		if stuck := l.Err(); stuck != nil {
			err = errors.Join(err, fmt.Errorf("test bed: %w", stuck))
		}
	}
	return err
}

// StopStandIns ends OCM, the kubelets and their pods. The API servers stay.
func (b *Bed) StopStandIns() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range slices.Backward(b.loops) {
		l.Stop()
	}
	b.loops = nil
}

// Stop ends every process and removes every file.
func (b *Bed) Stop() error {
	b.StopStandIns()
	return b.Plane.Stop()
}
