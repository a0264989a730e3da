package gardener

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/garden"
)

var everything = authorizationv1.ResourceAttributes{Verb: "*", Group: "*", Resource: "*"}

// expectSteps compares what gardenlet could have seen of an Extension since the last call.
func (r *rig) expectSteps(want ...string) {
	r.T.Helper()
	expect.Eventually(r.T, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		var steps []string
		for _, raw := range r.history[r.compared:] {
			e, err := garden.AsExtension(raw)
			expect.NoError(r.T, err)
			last := e.Status.LastOperation
			step := fmt.Sprintln(e.Annotations[garden.Operation], last.Type, last.State, last.Progress)
			if slices.Contains(e.Finalizers, "extensions.gardener.cloud/"+r.Type) {
				step += "held"
			}
			steps = append(steps, strings.Join(strings.Fields(step), " "))
		}
		err := expect.Equal(want, slices.Compact(steps))
		if err == nil {
			r.compared = len(r.history)
		}
		return err
	})
}

func TestGardenletSeesEachStep(t *testing.T) {
	r := newRig(t)
	r.start()
	s := r.registered("web")
	r.expectSteps("reconcile 0", "0 held", "Create Processing 1 held", "Create Succeeded 100 held")

	s.Ask("reconcile")
	s.AwaitReady()
	r.expectSteps("reconcile Create Succeeded 100 held", "Create Succeeded 100 held", "Reconcile Processing 1 held", "Reconcile Succeeded 100 held")

	// Fleet's finalizer keeps the Cluster, and the Cluster must keep its Secret.
	fleetConfig := s.fleetConfig()
	testbed.Patch(t, r.Fleet.Client, s.fleetCluster(), `{"metadata":{"finalizers":["fleet.cattle.io/cluster-finalizer"]}}`)
	s.Delete()
	expect.Eventually(t, func() error {
		return expect.True(s.fleetCluster().GetDeletionTimestamp() != nil, "the Cluster is not deleted")
	})
	r.settle()
	expect.NoError(t, expect.Equal(fleetConfig.BearerToken, s.fleetConfig().BearerToken))
	r.expectSteps("Reconcile Succeeded 100 held", "Delete Processing 1 held")

	testbed.Patch(t, r.Fleet.Client, s.fleetCluster(), `{"metadata":{"finalizers":null}}`)
	s.awaitRemoved()
	r.expectSteps("Delete Succeeded 100 held")
	expect.Eventually(t, func() error {
		return expect.True(!garden.May(t, fleetConfig, everything), "Fleet's token still has rights")
	})
}

func TestMigrationKeepsTheRegistrationAndTheNewSeedAdoptsIt(t *testing.T) {
	old := newRig(t)
	old.start()
	s := old.registered("web")
	old.expectSteps("reconcile 0", "0 held", "Create Processing 1 held", "Create Succeeded 100 held")
	testbed.Patch(t, old.Fleet.Client, s.fleetCluster(), `{"spec":{"clientID":"abc"}}`)
	cluster, config, hubConfig := s.fleetCluster(), s.fleetConfig(), s.hubConfig()

	s.Ask("migrate")
	s.AwaitReady()
	old.expectSteps("migrate Create Succeeded 100 held", "migrate Migrate Processing 1 held", "migrate Migrate Succeeded 100 held", "Migrate Succeeded 100")
	expect.NoError(t, s.gone(s.Seed, s.SeedObjects()...))
	state := s.Extension().Status.State.Raw
	old.expectNoWrites(s.Delete)
	expect.NoError(t, expect.True(garden.May(t, config, everything), "Fleet lost its rights"))
	expect.NoError(t, expect.Equal(hubConfig.BearerToken, s.hubConfig().BearerToken))

	// Fleet's API server doubles as the new seed.
	l := old.Landscape
	l.Seed = l.Fleet
	expect.NoError(t, garden.MakeSeed(t.Context(), l.Seed))
	next := rigOf(l.Install(t, old.Type))
	next.start()
	s = shoot{s.MoveTo(next.Installation)}
	next.expectNoWrites(func() { s.Enable("wait-for-state", "") })
	testbed.PatchStatus(t, l.Seed.Client, s.ExtensionObject(), `{"status":{"state":`+string(state)+`}}`)
	s.Ask("restore")
	s.AwaitReady("Registered")
	next.expectSteps("wait-for-state 0", "restore 0", "restore 0 held", "restore Restore Processing 1 held", "restore Restore Succeeded 100 held", "Restore Succeeded 100 held")
	expect.NoError(t, s.hasCurrentTokens())
	expect.NoError(t, expect.Equal(cluster, s.fleetCluster()))

	s.Delete()
	s.awaitRemoved()
}

func TestHibernation(t *testing.T) {
	const asleep, awake = `{"spec":{"hibernation":{"enabled":true}},"status":{"hibernated":true}}`, `{"spec":{"hibernation":null},"status":{"hibernated":false}}`
	r := newRig(t)
	s := newShoot(r.Installation, "web")
	wake := s.PauseResourceManager()
	s.Change(asleep)
	r.start()

	s.Enable("reconcile", "").AwaitReady("Hibernated")
	expect.NoError(t, s.unregistered())
	s.Change(awake)
	wake()
	s.AwaitReady("Registered")

	s.PauseResourceManager()
	s.Change(asleep)
	s.Ask("reconcile")
	s.AwaitReady("Registered")
	expect.NoError(t, s.hasCurrentTokens())

	// As on a new seed, there is no token now. The registration stays, and its labels follow.
	token := s.token(0)
	expect.NoError(t, r.Seed.Client.Delete(t.Context(), s.SeedObjects()[0]))
	s.Change(`{"spec":{"purpose":"testing"}}`)
	s.awaitLabel("purpose", "testing")
	s.AwaitReady("Hibernated")
	expect.NoError(t, expect.Equal(token, s.fleetConfig().BearerToken))

	s.Delete()
	s.AwaitDeleted()
	expect.Eventually(t, s.unregistered)
}

func TestAFailedShootGetsOnlyNewTokens(t *testing.T) {
	const failed = `{"spec":{"purpose":"testing"},"status":{"lastOperation":{"state":"Failed"}}}`
	r := newRig(t)
	fresh := newShoot(r.Installation, "fresh")
	fresh.Change(failed)
	r.start()
	s := r.registered("web")
	status := s.Extension().Status
	r.expectNoWrites(func() { s.Change(failed) })

	s.Ask("reconcile")
	fresh.Enable("reconcile", "")
	s.renewTokens()
	expect.Eventually(t, s.hasCurrentTokens)
	r.expectNoWrites(s.Delete)
	expect.NoError(t, expect.Equal(status, s.Extension().Status))
	expect.NoError(t, expect.Equal("", s.Extension().Annotations[garden.Operation]+fresh.Extension().Annotations[garden.Operation]))
	expect.NoError(t, expect.Equal(nil, fresh.Extension().Finalizers))
	expect.NoError(t, fresh.gone(r.Seed, fresh.SeedObjects()...))

	s.Change(`{"status":{"lastOperation":{"state":"Processing"}}}`)
	s.awaitRemoved()
}

func TestWaitingBecomesAnErrorAndForceDeletionDoesNotWait(t *testing.T) {
	r := newRig(t)
	r.options.Patience = 2 * time.Second
	r.start()
	s := newShoot(r.Installation, "web")
	resume := s.PauseResourceManager()
	s.Enable("reconcile", "").AwaitError("still waiting for gardener-resource-manager", "shoot-access-"+r.Type+"-fleet")
	r.expectSteps("reconcile 0", "0 held", "Create Processing 1 held", "Create Error 50 held")
	expect.NoError(t, s.unregistered())
	resume()
	s.AwaitReady("Registered")

	s.PauseResourceManager()
	s.Delete()
	s.AwaitError("still waiting", "ManagedResource")
	s.Change(`{"metadata":{"annotations":{"confirmation.gardener.cloud/force-deletion":"true"}}}`)
	s.AwaitDeleted()
	expect.Eventually(t, s.unregistered)
}

func TestOtherExtensionsAreLeftAlone(t *testing.T) {
	r := newRig(t)
	r.start()
	r.registered("web")
	r.expectNoWrites(func() {
		for name, spec := range map[string]map[string]any{"dns": {"type": "dns"}, "seed": {"type": r.Type, "class": "seed"}} {
			extension := newShoot(r.Installation, name).ExtensionObject()
			extension.SetAnnotations(map[string]string{garden.Operation: "reconcile"})
			expect.NoError(t, unstructured.SetNestedMap(extension.Object, spec, "spec"))
			expect.NoError(t, r.Seed.Client.Create(t.Context(), extension))
		}
	})
}
