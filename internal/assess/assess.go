// Package assess takes a cluster's snapshot through detection, overrides, settling,
// rules and scores. The agent and census scan share it, so they give the same answer.
package assess

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/rules"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// Assessor assesses one cluster again and again.
type Assessor struct {
	// SettleTime applies unless the configuration names one.
	SettleTime time.Duration

	// SetsUnsure is set while the published sets are not known.
	SetsUnsure bool

	rules       rules.Engine
	nodes, pods outage
	// overridden holds the value of each override, until its claim has left it.
	overridden map[string]string
}

// Assessment is what to publish. It never changes once made.
type Assessment struct {
	Snapshot facts.Snapshot
	facts.Settled
	Config     census.AppliedConfig
	SettleTime time.Duration
	// Unknown names the claims whose source could not be used.
	Unknown []string
	// Problems say which sources are unreadable or invalid, and RuleProblems which rules fail.
	Problems, RuleProblems []string

	// NodesLost and podsLost are set when those have been unreadable for the settling time.
	NodesLost, podsLost bool
}

// outage is since when a source has been unreadable, or nil.
type outage struct {
	since *time.Time
}

func (o *outage) lasts(err error, a *Assessment, now time.Time) bool {
	if err == nil {
		o.since = nil
		return false
	}
	o.since = cmp.Or(o.since, &now)
	due := o.since.Add(a.SettleTime)
	if now.Before(due) {
		a.Expect(due)
	}
	return !now.Before(due)
}

// Recall tells of a configuration that an earlier process applied.
func (a *Assessor) Recall(config *census.AppliedConfig) {
	if a.overridden == nil {
		a.overridden = map[string]string{}
	}
	for _, override := range overridesOf(&config.Spec) {
		a.overridden[override.claim] = override.value
	}
}

type override struct {
	claim, field, value string
}

func overridesOf(config *census.InventoryConfigSpec) []override {
	return slices.DeleteFunc([]override{
		{facts.ClaimProduct, "spec.overrides.product", config.Overrides.Product},
		{facts.ClaimPlatform, "spec.overrides.platform", config.Overrides.Platform},
		{facts.ClaimRegion, "spec.overrides.region", config.Overrides.Region},
	}, func(o override) bool { return o.value == "" })
}

// Assess settles the snapshot against what is published.
func (a *Assessor) Assess(snapshot facts.Snapshot, config census.AppliedConfig, published facts.Published, now time.Time) *Assessment {
	out := &Assessment{Snapshot: snapshot.Recall(published.Values), Config: config, SettleTime: a.SettleTime}
	if config.Spec.SettleTime != nil {
		out.SettleTime = config.Spec.SettleTime.Duration
	}
	s, object := &out.Snapshot, "InventoryConfig/"+config.Name

	observed := facts.Observe(s)
	a.override(observed, &config, object, published)
	out.Problems = facts.Problems(s, observed)
	out.Settled = facts.Settle(published, observed, now, out.SettleTime)
	out.AddSets(published, s, now, out.SettleTime)

	known := &rules.Facts{Claims: maps.Clone(out.Values), Sets: out.Sets, SetsUnsure: a.SetsUnsure, Unknown: out.unknown(observed)}
	results := a.rules.Run(config.Spec.Rules, object, known, s.Nodes, now)
	out.Add(published, results.Answers, now, out.SettleTime)
	out.Expect(results.Next)
	out.Unknown, out.RuleProblems = slices.Concat(known.Unknown, out.unknown(results.Answers)), results.Problems

	out.NodesLost, out.podsLost = a.nodes.lasts(s.Nodes.Err, out, now), a.pods.lasts(s.Requests.Err, out, now)
	return out
}

// override also ends an override at once: its value is no earlier finding to hold on to.
func (a *Assessor) override(observed map[string]facts.Answer, config *census.AppliedConfig, object string, published facts.Published) {
	maps.DeleteFunc(a.overridden, func(name, value string) bool { return published.Values[name] != value })
	for name := range a.overridden {
		answer := observed[name]
		answer.Pace = facts.AtOnce
		if observed[name] = answer; answer.Err == nil {
			delete(a.overridden, name)
		}
	}
	a.Recall(config)
	for _, o := range overridesOf(&config.Spec) {
		observed[o.claim] = facts.Answer{Value: o.value, Pace: facts.AtOnce, Evidence: census.Evidence{Object: object, Field: o.field}}
	}
}

func (a *Assessment) unknown(answers map[string]facts.Answer) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(answers)), func(name string) bool { return answers[name].Err == nil || a.Values[name] != "" })
}

// UpdateInventory brings a status up to date, but for its conditions and withheld claims.
// What is unknown stays as it is. listed is the node list last published, if any.
func (a *Assessment) UpdateInventory(status *census.ClusterInventoryStatus, listed []clusterinfo.NodeStatus) {
	facts.UpdateInventory(status, &a.Snapshot, a.Settled, listed)
	if status.Config = nil; a.Config.Name != "" {
		status.Config = &a.Config
	}
	if status.Scores = facts.Scores(&a.Snapshot, a.Values, status.Scores); a.podsLost || !ptr.Deref(a.Config.Spec.Scores, true) {
		status.Scores = nil
	}
}
