package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

const (
	// DefaultSettleTime outlasts a node's reboot or replacement.
	DefaultSettleTime = 5 * time.Minute
	// GraceTime outlasts an operator putting back an object that was deleted.
	GraceTime = 10 * time.Second
)

// Published is what Settle needs to know of the past.
type Published struct {
	// Values holds the published value of each claim.
	Values map[string]string
	// Sets holds the published values of each fact that has several.
	Sets []census.ValueSet
	// Waiting holds the delayed changes, by claim or by set and value.
	Waiting map[string]Change
}

// Change is a loss that has been observed without a break since some time.
type Change struct {
	Loss  string
	Since time.Time
	// Steps are the higher values that a count has lately had, highest first, and Level is its latest.
	Steps []Step
	Level int64
}

// Settled is what to publish now.
type Settled struct {
	Published
	// Facts explains Values, by name. A retained fact has no evidence in this snapshot.
	Facts []census.Fact
	// Next is when a delayed change falls due, or zero.
	Next time.Time
}

// Settle decides each claim. Gains go out at once. Losses go out after they
// have lasted for settleTime, and never on a guess.
func Settle(published Published, observed map[string]Answer, now time.Time, settleTime time.Duration) Settled {
	out := Settled{Published: Published{Values: map[string]string{}, Waiting: map[string]Change{}}}
	// A count that rose ahead of its model would offer the new GPUs as ones of the old model.
	model, old := observed[ClaimGPUModel], published.Values
	if count := observed[ClaimGPUCount]; old[ClaimGPUCount] != "" && Count(count.Value) > Count(old[ClaimGPUCount]) &&
		model.Value != "" && builtIn[ClaimGPUModel].retains(old[ClaimGPUModel], model) == "" && !out.due(ClaimGPUModel, published, model, now, settleTime) {
		count.heldBack, observed = true, maps.Clone(observed)
		observed[ClaimGPUCount] = count
	}
	out.Add(published, observed, now, settleTime)
	return out
}

// Add settles more claims.
func (out *Settled) Add(published Published, observed map[string]Answer, now time.Time, settleTime time.Duration) {
	for name, answer := range observed {
		old := published.Values[name]
		value, retained := old, builtIn[name].retains(old, answer)
		switch {
		case retained != "", answer.heldBack:
		case answer.Pace == AsCount:
			value = out.settleCount(name, published, answer.Value, now, settleTime)
		case out.due(name, published, answer, now, settleTime):
			value = answer.Value
		}

		fact := census.Fact{Name: name, Value: value, Evidence: answer.Evidence}
		if retained != "" || value != answer.Value {
			fact = census.Fact{Name: name, Value: value, Retained: cmp.Or(retained, census.RetainedSettling), Observed: answer.Value}
		}
		if value != "" {
			out.Values[name] = value
			out.Facts = append(out.Facts, fact)
		}
	}
	slices.SortFunc(out.Facts, func(a, b census.Fact) int { return strings.Compare(a.Name, b.Name) })
}

// due reports whether the claim may take the answer now.
func (out *Settled) due(name string, published Published, answer Answer, now time.Time, settleTime time.Duration) bool {
	old := published.Values[name]
	delay := builtIn[name].delay(old, answer, settleTime)
	if delay == 0 {
		return true
	}
	change, ok := published.Waiting[name]
	if loss := loss(name, old, answer); !ok || change.Loss != loss || change.Steps != nil {
		change = Change{Loss: loss, Since: now}
	}
	if due := change.Since.Add(delay); now.Before(due) {
		out.Waiting[name] = change
		out.Expect(due)
		return false
	}
	if old == "" {
		// Until the first write succeeds, the wait must not start again.
		out.Waiting[name] = change
	}
	return true
}

// Expect notes a time at which the result may change by itself.
func (out *Settled) Expect(at time.Time) {
	if !at.IsZero() && (out.Next.IsZero() || at.Before(out.Next)) {
		out.Next = at
	}
}

// loss tells one delayed change from another. Regions that come and go meanwhile are no part of it.
func loss(claim, old string, answer Answer) string {
	if claim == ClaimRegion {
		return strings.Join(lostRegions(old, answer.Value), ",")
	}
	return answer.Value
}

func lostRegions(published, observed string) []string {
	return sets.List(sets.New(strings.Split(published, ",")...).Delete(strings.Split(observed, ",")...))
}

// retains says why the old value stays however much time passes, if it does.
func (rule claimRule) retains(old string, answer Answer) census.Retention {
	switch {
	case answer.Err != nil:
		return census.RetainedUnknown
	case old == "" || old == answer.Value || answer.Pace == AtOnce:
		return ""
	case answer.partial && (answer.Pace != AsCount || Count(answer.Value) < Count(old)):
		return census.RetainedUnknown
	case rule.immutable:
		return census.RetainedImmutable
	case answer.blind && old != Other && !slices.Contains(answer.refuted, old), slices.Contains(answer.stillPossible, old):
		return census.RetainedEvidenceLost
	}
	return ""
}

func (rule claimRule) delay(old string, answer Answer, settleTime time.Duration) time.Duration {
	switch {
	case old == answer.Value, old == "" && !answer.doubtful, answer.Pace == AtOnce:
		return 0
	case answer.Value == "" && rule.quickRemoval:
		return min(settleTime, GraceTime)
	case answer.Value == "", answer.Pace == WhenSteady, answer.doubtful, answer.byAbsence, rule.falls != nil && rule.falls(old, answer):
		return settleTime
	}
	return 0
}

// versionFalls is true for an older version: during an upgrade, old and new API
// servers answer in turn.
func versionFalls(published string, observed Answer) bool {
	old, oldErr := version.ParseGeneric(published)
	current, err := version.ParseGeneric(observed.Value)
	if oldErr != nil || err != nil {
		return false
	}
	// Any fixed order of suffixes keeps two builds of one version from taking turns.
	return current.LessThan(old) || (current.EqualTo(old) && observed.Value < published)
}

// productFalls is false only for a first product, and for a more exact kind of OpenShift.
func productFalls(published string, observed Answer) bool {
	refines := isOpenShift(published) && isOpenShift(observed.Value) && productRank(observed.Value) < productRank(published)
	return published != Other && !refines
}

func isOpenShift(product string) bool {
	return strings.HasPrefix(KubeVendor(product), "OpenShift")
}

func platformFalls(published string, observed Answer) bool {
	return published != Other && observed.Evidence.Object != objectInfrastructure
}

func regionFalls(published string, observed Answer) bool {
	return observed.Evidence.Object != objectInfrastructure && len(lostRegions(published, observed.Value)) > 0
}
