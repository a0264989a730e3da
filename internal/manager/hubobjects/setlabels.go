package hubobjects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cluster-census/census/internal/facts"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// labelSets gives the cluster a label for each value of each set. The agent has
// settled them, so one that it no longer lists goes. A set that it does not report stays.
func labelSets(cluster *metav1.ObjectMeta, reported []census.ValueSet) (refused []string) {
	for _, name := range facts.SetNames {
		set := facts.FindSet(reported, name)
		if set == nil {
			continue
		}
		if len(set.Values) > facts.MaxSetValues || slices.ContainsFunc(set.Values, func(value string) bool {
			return value == "" || len(validation.IsValidLabelValue(value)) > 0
		}) {
			refused = append(refused, fmt.Sprintf("labels %s* are not updated: the cluster reports values that they cannot take", facts.SetLabel(name, "")))
			continue
		}
		maps.DeleteFunc(cluster.Labels, func(key, _ string) bool { return strings.HasPrefix(key, facts.SetLabel(name, "")) })
		for _, value := range set.Values {
			metav1.SetMetaDataLabel(cluster, facts.SetLabel(name, value), "true")
		}
	}
	return refused
}
