package publish

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"k8s.io/utils/ptr"

	"github.com/cluster-census/census/internal/assess"
	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/informer"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// podPause gathers the changes of many pods into one report.
const podPause = 5 * time.Second

// report is one evaluation of the cluster. It never changes once stored.
type report struct {
	*assess.Assessment
	nodeChanges int
	mandate     mandate
	// claimVersions holds the resource version of each claim that the report
	// took into account, or is nil when claims could not be read.
	claimVersions map[string]string
	withheld      []string

	// configKnown is false while the defaults only stand in for a configuration that cannot be learnt.
	configKnown bool
	configErr   error
	// sawInventory is set once what an earlier process left there has been taken into account.
	sawInventory bool
}

type reporter struct {
	*controller.Controller
	*state
	reported func()
	mandates mandateReader
	assessor assess.Assessor
	slots    slots
	seenSpec atomic.Pointer[census.ClusterInventorySpec]

	// config is the last one that could be read, or nil.
	config *census.AppliedConfig
}

func newReporter(s *state, reported func()) *reporter {
	r := &reporter{state: s, reported: reported, mandates: mandateReader{state: s}, assessor: assess.Assessor{SettleTime: s.SettleTime}}
	r.Controller = controller.New("facts", r.sync)
	return r
}

// inventoryChanged passes over changes to the status, until a report has started from it.
func (r *reporter) inventoryChanged() {
	spec, last := r.spec(), r.report.Load()
	if !ptr.Equal(r.seenSpec.Swap(spec), spec) || last == nil || !last.sawInventory {
		r.Trigger()
	}
}

func (r *reporter) podsChanged() { r.TriggerAfter(podPause) }

func (r *reporter) sync(context.Context, string) error {
	now, last := time.Now(), ptr.Deref(r.report.Load(), report{})
	next := &report{sawInventory: last.sawInventory}
	var earlier *census.ClusterInventoryStatus
	if inventory := r.inventory(); inventory != nil && !last.sawInventory {
		earlier, next.sawInventory = &inventory.Status, true
	}
	config, configErr := r.readConfig(earlier)
	if errors.Is(configErr, informer.ErrPending) {
		return nil
	}
	next.configKnown, next.configErr = r.config != nil, configErr
	r.Cluster.WatchPods(assess.NeedsPods(&config.Spec))

	snapshot, nodeChanges := r.Cluster.Snapshot()
	mandate, handover, mandateErr := r.mandates.read(now)
	if handover > 0 {
		r.TriggerAfter(handover)
	}
	next.nodeChanges, next.mandate = nodeChanges, mandate
	claims, claimsErr := r.claims()
	// A pending source triggers another sync when it answers, fails or is overdue.
	if errors.Is(errors.Join(append(snapshot.Errors(), claimsErr, mandateErr)...), informer.ErrPending) {
		return nil
	}
	if last.Assessment == nil && r.FirstRead != nil && !r.FirstRead(snapshot.Nodes.Err) {
		return nil
	}

	next.claimVersions, r.assessor.SetsUnsure = versionsOf(claims), !next.sawInventory
	before := published(&last, earlier, claims, mandate)
	if r.claimSource == nil && last.Assessment == nil && len(snapshot.Errors()) == 0 {
		// With no claim to hold it, the hub's ID may be that of a cluster which this one has replaced.
		delete(before.Values, facts.ClaimID)
	}
	next.Assessment = r.assessor.Assess(snapshot, config, before, now)
	next.withheld = r.slots.withhold(next, claims, now)
	if !next.Next.IsZero() {
		r.TriggerAfter(next.Next.Sub(now))
	}
	r.report.Store(next)
	r.reported()
	return nil
}

// readConfig returns the configuration to apply, and what is wrong with its source.
// The inventory keeps the last one across a restart.
func (r *reporter) readConfig(earlier *census.ClusterInventoryStatus) (census.AppliedConfig, error) {
	if earlier != nil {
		applied := ptr.Deref(earlier.Config, census.AppliedConfig{})
		if r.assessor.Recall(&applied); r.config == nil {
			r.config = &applied
		}
	}
	config, err := r.Config.Read()
	if err == nil {
		r.config = config
	}
	applied := ptr.Deref(r.config, census.AppliedConfig{})
	if _, missing := errors.AsType[missingConfigError](err); missing && applied.Name == "" {
		err = nil
	}
	return applied, err
}
