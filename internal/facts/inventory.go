package facts

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// UpdateInventory brings all of a status but its conditions up to date. What is
// unknown stays as it is. listed is the node list last published, if any.
func UpdateInventory(status *census.ClusterInventoryStatus, s *Snapshot, settled Settled, listed []clusterinfo.NodeStatus) {
	earlier := *status
	status.Facts = slices.Clone(settled.Facts)
	for i, fact := range status.Facts {
		// A retained value keeps the evidence that once decided it.
		for _, old := range earlier.Facts {
			if fact.Retained != "" && old.Name == fact.Name && old.Value == fact.Value {
				status.Facts[i].Evidence = old.Evidence
			}
		}
	}
	status.Variants = variants(s, settled.Values[ClaimProduct], earlier.Variants)
	if s.Nodes.Err == nil {
		status.Nodes, status.Capacity = Totals(s.Nodes.Value)
		if sockets, ok := workerSockets(s, listed, earlier.Capacity); ok {
			status.Capacity.Workers[clusterinfo.ResourceSocket] = sockets
		}
	}
}

// Problems says which sources are unreadable, and which give a value that no claim can hold.
func Problems(s *Snapshot, observed map[string]Answer) []string {
	var problems []string
	for _, err := range s.Errors() {
		problems = append(problems, err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		if err := observed[name].Err; errors.Is(err, ErrInvalidValue) {
			problems = append(problems, fmt.Sprintf("claim %s: %v", name, err))
		}
	}
	return problems
}
