package soak

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/standin"
)

// fleet is a hub with two managers, and its spokes. Every process of census talks
// through relays of its own; the test and OCM's stand-ins talk to the API servers directly.
type fleet struct {
	t   *testing.T
	ctx context.Context
	*testbed.Bed
	managers      []*program
	managerRelays []*relay
	spokes        []*spoke

	// hubUp is read-locked while the test uses the hub, and locked while that is restored.
	hubUp        sync.RWMutex
	addOnManager *standin.Loop
	// hubCRDs keeps two faults from deleting CRDs at once, and a backup from missing one.
	hubCRDs sync.Mutex
	// judged counts the events that the watchers have seen.
	judged atomic.Int64
	// journal holds each fault as it starts.
	journal *log.Logger
}

func startFleet(t *testing.T, spokes int) *fleet {
	f := &fleet{t: t, ctx: t.Context(), Bed: &testbed.Bed{}, spokes: make([]*spoke, spokes)}
	journal, err := os.Create(filepath.Join(t.ArtifactDir(), "faults.log"))
	expect.NoError(t, err)
	t.Cleanup(func() { _ = journal.Close() })
	f.journal = log.New(journal, "", log.Ltime|log.Lmicroseconds)

	// The hub has its own etcd, so that it alone can be restored.
	f.Plane = startPlane(t)
	spokePlane := startPlane(t)
	var starting errgroup.Group
	starting.Go(f.startHub)
	for i := range spokes {
		starting.Go(func() (err error) {
			f.spokes[i], err = newSpoke(f, spokePlane, i)
			return err
		})
	}
	expect.NoError(t, starting.Wait())

	f.addOnManager, err = standin.StartAddOnManager(f.Hub.Cluster)
	expect.NoError(t, err)
	t.Cleanup(func() { f.addOnManager.Stop() })
	for i := range 2 {
		f.startManager(fmt.Sprint("manager-", i))
	}
	for _, s := range f.spokes {
		s.join()
	}
	for _, s := range f.spokes {
		s.startAgent()
	}
	return f
}

func startPlane(t *testing.T) *controlplane.Plane {
	plane, err := controlplane.Start(t.Context())
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, plane.Stop()) })
	return plane
}

func (f *fleet) startHub() (err error) {
	if f.Binaries, err = testbed.CensusBinaries(f.ctx, f.Plane.Dir); err != nil {
		return err
	}
	hub, err := f.Plane.NewCluster(f.ctx, controlplane.Options{Name: "hub"})
	if err != nil {
		return err
	}
	f.Hub = &testbed.Cluster{Cluster: hub}
	if err := standin.PrepareHub(f.ctx, hub); err != nil {
		return err
	}
	return errors.Join(f.InstallChart(f.ctx, "replicas=0"), hub.StartControllers())
}

func (f *fleet) startManager(name string) {
	account, err := f.Hub.ServiceAccount(f.ctx, testbed.ManagerNamespace, "census-manager")
	expect.NoError(f.t, err)
	link, kubeconfig := startRelay(f.t, name+" to hub", f.Hub.Cluster), filepath.Join(f.Hub.Dir, name+".kubeconfig")
	expect.NoError(f.t, link.writeKubeconfig(kubeconfig, rest.Config{BearerToken: account.BearerToken}))
	f.managerRelays = append(f.managerRelays, link)
	f.managers = append(f.managers, f.startProgram(filepath.Join(f.Hub.Dir, name+".log"), filepath.Join(f.Binaries, "census"),
		"manager", "--kubeconfig", kubeconfig, "--namespace", testbed.ManagerNamespace))
}

// must reports a step of the test's own that failed, from any goroutine.
func (f *fleet) must(err error) bool {
	f.t.Helper()
	if err != nil && f.ctx.Err() == nil {
		f.t.Error("test bed:", err)
	}
	return err == nil
}

// withHub runs a step that needs the hub's API server.
func (f *fleet) withHub(step func() error) {
	f.t.Helper()
	f.hubUp.RLock()
	defer f.hubUp.RUnlock()
	f.must(step())
}

func (f *fleet) hubRelays() []*relay {
	relays := append([]*relay{}, f.managerRelays...)
	for _, s := range f.spokes {
		relays = append(relays, s.toHub)
	}
	return relays
}

// restoreHub also restarts the stand-ins and watchers, whose caches would be ahead of the hub.
func (f *fleet) restoreHub() {
	f.hubUp.Lock()
	defer f.hubUp.Unlock()
	f.addOnManager.Stop()
	for _, s := range f.spokes {
		s.detach()
	}
	f.must(f.Hub.Restore(f.ctx))
	if loop, err := standin.StartAddOnManager(f.Hub.Cluster); f.must(err) {
		f.addOnManager = loop
	}
	for _, s := range f.spokes {
		s.retireHubSettings()
		s.attach()
	}
}
