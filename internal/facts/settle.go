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
	// maxGraceTime outlasts an operator putting back an object that was deleted.
	maxGraceTime = 10 * time.Second
)

// GraceTime is how long a claim outlives an ordinary object that it came from.
func GraceTime(settleTime time.Duration) time.Duration {
	return min(settleTime, maxGraceTime)
}

// Published is what Settle needs to know of the past.
type Published struct {
	// Values holds the published value of each claim.
	Values map[string]string
	// Waiting holds since when each delayed change has been seen.
	Waiting map[string]time.Time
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
	out := Settled{Published: Published{Values: map[string]string{}, Waiting: map[string]time.Time{}}}
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		old, answer, rule := published.Values[name], observed[name], builtIn[name]
		retained := rule.retains(old, answer)

		if delay := rule.delay(old, answer, settleTime); retained == "" && delay > 0 {
			since, ok := published.Waiting[name]
			if !ok {
				since = now
			}
			if due := since.Add(delay); now.Before(due) {
				retained, out.Waiting[name] = census.RetainedSettling, since
				if out.Next.IsZero() || due.Before(out.Next) {
					out.Next = due
				}
			} else if old == "" {
				// Until the first write succeeds, the wait must not start again.
				out.Waiting[name] = since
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

// retains says why the old value stays however much time passes, if it does.
func (rule claimRule) retains(old string, answer Answer) census.Retention {
	switch {
	case answer.Err != nil:
		return census.RetainedUnknown
	case old == "" || old == answer.Value:
		return ""
	case rule.immutable:
		return census.RetainedImmutable
	case answer.blind && old != Other, slices.Contains(answer.stillPossible, old):
		return census.RetainedEvidenceLost
	}
	return ""
}

func (rule claimRule) delay(old string, answer Answer, settleTime time.Duration) time.Duration {
	switch {
	case old == answer.Value, old == "" && !answer.doubtful:
		return 0
	case answer.Value == "" && rule.quickRemoval:
		return GraceTime(settleTime)
	case answer.Value == "", answer.doubtful, rule.falls != nil && rule.falls(old, answer):
		return settleTime
	}
	return 0
}

// versionFalls is true for an older version: during an upgrade, old and new API
// servers answer in turn.
func versionFalls(published string, observed Answer) bool {
	old, oldErr := version.ParseGeneric(published)
	current, err := version.ParseGeneric(observed.Value)
	return oldErr == nil && err == nil && current.LessThan(old)
}

func productFalls(published string, observed Answer) bool {
	return productRank(observed.Value) > productRank(published)
}

func platformFalls(published string, observed Answer) bool {
	return published != Other && observed.Evidence.Object != objectInfrastructure
}

func regionFalls(published string, observed Answer) bool {
	return observed.Evidence.Object != objectInfrastructure &&
		!sets.New(strings.Split(observed.Value, ",")...).HasAll(strings.Split(published, ",")...)
}
