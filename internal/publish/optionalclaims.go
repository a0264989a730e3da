package publish

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/cluster-census/census/internal/facts"
)

// labelRule marks the claims of custom rules, so that each goes with its rule.
const labelRule = "census.open-cluster-management.io/rule"

func isRuleClaim(claim *clusterv1alpha1.ClusterClaim) bool {
	_, ok := claim.Labels[labelRule]
	return ok && isOurs(claim)
}

// isOptional reports whether a claim is one that census gives up for want of a slot.
// While the rules are not known, their claims are left as they are.
func isOptional(claim *clusterv1alpha1.ClusterClaim, rulesKnown bool) bool {
	if facts.IsBuiltIn(claim.Name) {
		return isOurs(claim) && !facts.IsShared(claim.Name)
	}
	return isRuleClaim(claim) && rulesKnown
}

// slots decides which optional claims OCM has room for.
type slots struct {
	free int
	// freed is since when there have been more than that, or zero.
	freed time.Time
	known bool
}

// withhold gives way at once. It takes a freed slot only after a pause, as its owner may be about to come back.
func (s *slots) withhold(r *report, claims claimsByName, now time.Time) []string {
	if claims == nil {
		return nil
	}
	others := sets.New[string]()
	for name, claim := range claims {
		if _, spokeOnly := claim.Labels[labelSpokeOnly]; !spokeOnly && !isOptional(claim, r.configKnown) {
			others.Insert(name)
		}
	}
	free := facts.FreeSlots(r.Values, others, &r.Config.Spec)
	if s.freed.IsZero() {
		s.freed = now
	}
	if due := s.freed.Add(min(r.SettleTime, facts.GraceTime)); s.known && free > s.free && now.Before(due) {
		r.Expect(due)
	} else {
		*s = slots{free: free, known: r.configKnown}
	}

	withheld := facts.Withhold(r.Values, others, s.free, &r.Config.Spec)
	if !r.configKnown {
		// The cap may have been raised.
		withheld = slices.DeleteFunc(withheld, func(name string) bool { return claims[name] != nil })
	}
	return withheld
}

// split returns the values of the claims that work-manager also knows, and of the optional ones that have a slot.
func (r *report) split() (shared, optional map[string]string) {
	shared, optional = map[string]string{}, map[string]string{}
	for name, value := range r.Values {
		if facts.IsShared(name) {
			shared[name] = value
		} else if !slices.Contains(r.withheld, name) {
			optional[name] = value
		}
	}
	return shared, optional
}

// planOptional is planClaims for the claims that only census makes, which it keeps under any mandate.
func planOptional(existing claimsByName, values map[string]string, rulesKnown bool, mandate mandate) (changes []claimChange, clashes []string) {
	wanted := map[string]string{}
	for name, claim := range existing {
		if isOptional(claim, rulesKnown) {
			wanted[name] = ""
		}
	}
	maps.Copy(wanted, values)

	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		change := claimChange{name: name, value: wanted[name], old: existing[name], rule: !facts.IsBuiltIn(name)}
		switch old := change.old; {
		case old != nil && isLabelClaim(old) && (isOurs(old) || (mandate == keeping && isWorkManagers(old))):
			change.value = "" // A rule outranks a label, and makes its claim anew.
			changes = append(changes, change)
		case old != nil && old.Spec.Value == change.value && change.value != "":
		case old == nil || isOurs(old):
			changes = append(changes, change)
		default:
			clashes = append(clashes, foreignClaim(name))
		}
	}
	return changes, clashes
}
