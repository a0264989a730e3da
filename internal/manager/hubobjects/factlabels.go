package hubobjects

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cluster-census/census/internal/facts"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

const (
	factPrefix = "census.open-cluster-management.io/"
	// annotationFacts lists the fact labels that census has set. A cluster that has it
	// keeps its labels current under an agent too, so that Placements survive the move.
	annotationFacts = factPrefix + "fact-labels"
	// maxFactLabels is the most facts that an inventory holds.
	maxFactLabels = 128
)

// factLabel returns the name of a fact's label, without the prefix.
func factLabel(fact string) string {
	if !facts.IsBuiltIn(fact) {
		return fact
	}
	return strings.TrimSuffix(strings.TrimSuffix(fact, facts.ClaimSuffix), ".open-cluster-management.io")
}

// isReserved reports whether a rule's name would give it the label of a built-in fact or of a set.
func isReserved(name string) bool {
	set, _, inSet := strings.Cut(name, ".")
	return facts.IsBuiltIn(name+facts.ClaimSuffix) || facts.IsBuiltIn(name+".open-cluster-management.io") || inSet && slices.Contains(facts.SetNames, set)
}

// labelFacts gives a cluster its facts as labels. A label goes when its fact takes a value that no
// label can hold, or is missing from a report for which every source was read.
func labelFacts(cluster *metav1.ObjectMeta, status *census.ClusterInventoryStatus) (refused []string) {
	ours := sets.New(strings.Fields(cluster.Annotations[annotationFacts])...)
	remove := func(name string) {
		if ours.Has(name) {
			delete(cluster.Labels, factPrefix+name)
			ours.Delete(name)
		}
	}
	missing := ours.Clone()
	for _, fact := range status.Facts {
		name := factLabel(fact.Name)
		_, taken := cluster.Labels[factPrefix+name]
		switch {
		case len(validation.IsQualifiedName(factPrefix+name)) > 0:
		case !facts.IsBuiltIn(fact.Name) && (isReserved(name) || !ours.Has(name) && (taken || ours.Len() >= maxFactLabels)):
			refused = append(refused, fmt.Sprintf("label %s%s cannot follow the rule of that name: rename the rule", factPrefix, name))
		case fact.Value == "" || len(validation.IsValidLabelValue(fact.Value)) > 0:
			remove(name)
		default:
			metav1.SetMetaDataLabel(cluster, factPrefix+name, fact.Value)
			ours.Insert(name)
			missing.Delete(name)
		}
	}
	if len(status.Facts) > 0 && meta.IsStatusConditionTrue(status.Conditions, census.ConditionObserved) {
		for name := range missing {
			remove(name)
		}
	}
	if ours.Len() > 0 {
		metav1.SetMetaDataAnnotation(cluster, annotationFacts, strings.Join(sets.List(ours), " "))
	}
	return refused
}
