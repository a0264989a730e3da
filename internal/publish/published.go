package publish

import (
	"maps"
	"slices"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/informer"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

type claimsByName = map[string]*clusterv1alpha1.ClusterClaim

// claims returns every claim of the cluster, or nil and why not. Having no access to them is no error.
func (s *state) claims() (claimsByName, error) {
	if s.claimSource == nil {
		return nil, nil
	}
	if err := s.claimSource.Err(); err != nil {
		return nil, err
	}
	claims := claimsByName{}
	for _, claim := range s.cachedClaims() {
		claims[claim.Name] = claim
	}
	return claims, nil
}

// cachedClaims returns the claims as last seen.
func (s *state) cachedClaims() []*clusterv1alpha1.ClusterClaim {
	if s.claimSource == nil {
		return nil
	}
	return informer.List[*clusterv1alpha1.ClusterClaim](s.claimSource)
}

// versionsOf returns the resource version of each claim that can bear on a report.
func versionsOf(claims claimsByName) map[string]string {
	if claims == nil {
		return nil
	}
	versions := map[string]string{}
	for name, claim := range claims {
		if !isLabelClaim(claim) {
			versions[name] = claim.ResourceVersion
		}
	}
	return versions
}

// published returns what to settle against. Our claims are the record that outlives a
// restart. For what has no claim it is the inventory, which is given once, as earlier.
func published(last *report, earlier *census.ClusterInventoryStatus, claims claimsByName, mandate mandate) facts.Published {
	p := facts.Published{Values: map[string]string{}}
	if last.Assessment != nil {
		p = facts.Published{Values: maps.Clone(last.Values), Sets: last.Sets, Waiting: last.Waiting}
	}
	if earlier != nil {
		p.Sets = mergeSets(earlier.Sets, p.Sets)
		for _, fact := range earlier.Facts {
			if last.Assessment == nil && (claims == nil || slices.Contains(earlier.WithheldClaims, fact.Name)) {
				p.Values[fact.Name] = fact.Value
			}
		}
	}
	if claims == nil {
		return p
	}

	for name := range last.claimVersions {
		// Deleting a claim drops a retained value.
		if claims[name] == nil && !slices.Contains(last.withheld, name) {
			delete(p.Values, name)
		}
	}
	for name, claim := range claims {
		// Once a claim has been seen, memory comes first, so that an edit to it is undone and not settled against.
		seen := last.claimVersions[name] != "" && name != facts.ClaimID && (last.configKnown || !isRuleClaim(claim))
		if !isLabelClaim(claim) && ((isOurs(claim) && !seen) || (mandate == keeping && isWorkManagers(claim))) {
			p.Values[name] = claim.Spec.Value
		}
	}
	return p
}

// mergeSets puts first the values that the hub has.
func mergeSets(onHub, inMemory []census.ValueSet) []census.ValueSet {
	merged := slices.Clone(onHub)
	for _, set := range inMemory {
		have := facts.FindSet(merged, set.Name)
		if have == nil {
			merged = append(merged, set)
			continue
		}
		more := slices.DeleteFunc(slices.Clone(set.Values), func(value string) bool { return slices.Contains(have.Values, value) })
		have.Values = slices.Concat(have.Values, more)
	}
	return merged
}
