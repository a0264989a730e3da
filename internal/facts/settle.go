package facts

import (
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
	// graceTime outlasts an operator putting back an object that was deleted.
	graceTime = 10 * time.Second
)

// Published is what Settle needs to know of the past.
type Published struct {
	// Values holds the published value of each claim.
	Values map[string]string
	// Waiting holds the delayed changes.
	Waiting map[string]Change
}

// Change is a loss that has been observed without a break since some time.
type Change struct {
	Loss  string
	Since time.Time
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
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		old, answer, rule := published.Values[name], observed[name], builtIn[name]
		retained := rule.retains(old, answer)

		if delay := rule.delay(old, answer, settleTime); retained == "" && delay > 0 {
			change, ok := published.Waiting[name]
			if loss := loss(name, old, answer); !ok || change.Loss != loss {
				change = Change{Loss: loss, Since: now}
			}
			if due := change.Since.Add(delay); now.Before(due) {
				retained, out.Waiting[name] = census.RetainedSettling, change
				if out.Next.IsZero() || due.Before(out.Next) {
					out.Next = due
				}
			} else if old == "" {
				// Until the first write succeeds, the wait must not start again.
				out.Waiting[name] = change
			}
		}

		fact := census.Fact{Name: name, Value: answer.Value, Evidence: answer.Evidence}
		if retained != "" {
			fact = census.Fact{Name: name, Value: old, Retained: retained, Observed: answer.Value}
		}
		if fact.Value != "" {
			out.Values[name] = fact.Value
			out.Facts = append(out.Facts, fact)
		}
	}
	return out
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
	case old == "" || old == answer.Value:
		return ""
	case rule.immutable:
		return census.RetainedImmutable
	case answer.blind && old != Other && !slices.Contains(answer.refuted, old), slices.Contains(answer.stillPossible, old):
		return census.RetainedEvidenceLost
	}
	return ""
}

func (rule claimRule) delay(old string, answer Answer, settleTime time.Duration) time.Duration {
	switch {
	case old == answer.Value, old == "" && !answer.doubtful:
		return 0
	case answer.Value == "" && rule.quickRemoval:
		return min(settleTime, graceTime)
	case answer.Value == "", answer.doubtful, answer.byAbsence, rule.falls != nil && rule.falls(old, answer):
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
