package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/utils/ptr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/informer"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// report is one evaluation of the cluster. It never changes once stored.
type report struct {
	snapshot facts.Snapshot
	facts.Settled
	// problems say which sources are unreadable or invalid.
	problems    []string
	nodeChanges int
	mandate     mandate
	// claimVersions holds the resource version of each claim that the report
	// took into account, or is nil when claims could not be read.
	claimVersions map[string]string
}

type reporter struct {
	*controller.Controller
	*state
	reported func()
	mandates mandateReader
	seenSpec atomic.Pointer[census.ClusterInventorySpec]
}

func newReporter(s *state, reported func()) *reporter {
	r := &reporter{state: s, reported: reported, mandates: mandateReader{state: s}}
	r.Controller = controller.New("facts", r.sync)
	return r
}

// inventoryChanged passes over changes to the status, except before the first report, which may start from it.
func (r *reporter) inventoryChanged() {
	spec := r.spec()
	if !ptr.Equal(r.seenSpec.Swap(spec), spec) || r.report.Load() == nil {
		r.Trigger()
	}
}

func (r *reporter) sync(context.Context, string) error {
	snapshot, nodeChanges := r.Cluster.Snapshot()
	now := time.Now()
	mandate, handover, mandateErr := r.mandates.read(now)
	if handover > 0 {
		r.TriggerAfter(handover)
	}
	published, claimVersions, err := r.published(mandate)
	// A pending source triggers another sync when it answers, fails or is overdue.
	if errors.Is(errors.Join(append(snapshot.Errors(), err, mandateErr)...), informer.ErrPending) {
		return nil
	}

	snapshot = snapshot.Recall(published.Values)
	observed := facts.Observe(&snapshot)
	next := &report{
		snapshot:      snapshot,
		Settled:       facts.Settle(published, observed, now, r.SettleTime),
		problems:      problems(&snapshot, observed),
		nodeChanges:   nodeChanges,
		mandate:       mandate,
		claimVersions: claimVersions,
	}
	if !next.Next.IsZero() {
		r.TriggerAfter(next.Next.Sub(now))
	}
	r.report.Store(next)
	r.reported()
	return nil
}

// published returns the values to settle against. Our claims are the record
// that outlives a restart; without them it is the inventory.
func (r *reporter) published(mandate mandate) (published facts.Published, claimVersions map[string]string, err error) {
	last := r.report.Load()
	if last != nil {
		published = last.Published
	}
	if err := r.claimSource.Err(); err != nil {
		if last == nil {
			published.Values = map[string]string{}
			if inventory := informer.Get[*census.ClusterInventory](r.inventorySource, r.hubKey()); inventory != nil {
				for _, fact := range inventory.Status.Facts {
					published.Values[fact.Name] = fact.Value
				}
			}
		}
		return published, nil, err
	}

	values, claimVersions := map[string]string{}, map[string]string{}
	for _, claim := range informer.List[*clusterv1alpha1.ClusterClaim](r.claimSource) {
		if !facts.IsBuiltIn(claim.Name) {
			continue
		}
		claimVersions[claim.Name] = claim.ResourceVersion
		// Once a claim has been seen, memory comes first, so that an edit to it is
		// undone and not settled against. Deleting it drops a retained value.
		seen := last != nil && last.claimVersions[claim.Name] != "" && claim.Name != facts.ClaimID
		if (isOurs(claim) && !seen) || (mandate == keeping && isWorkManagers(claim)) {
			values[claim.Name] = claim.Spec.Value
		} else {
			values[claim.Name] = published.Values[claim.Name]
		}
	}
	published.Values = values
	return published, claimVersions, nil
}

func problems(snapshot *facts.Snapshot, observed map[string]facts.Answer) []string {
	var problems []string
	for _, err := range snapshot.Errors() {
		problems = append(problems, err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		if err := observed[name].Err; errors.Is(err, facts.ErrInvalidValue) {
			problems = append(problems, fmt.Sprintf("claim %s: %v", name, err))
		}
	}
	return problems
}
