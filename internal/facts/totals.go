package facts

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// Totals counts and sums all nodes.
func Totals(nodes []*Node) (*census.NodeCounts, *census.Capacity) {
	counts := &census.NodeCounts{}
	var installed, workers resourceSum
	for _, n := range nodes {
		counts.Total++
		installed.add(n)
		if n.Ready == corev1.ConditionTrue {
			counts.Ready++
		}
		if n.Schedulable {
			counts.Schedulable++
		}
		if n.ControlPlane {
			counts.ControlPlane++
		}
		if n.Worker {
			counts.Workers++
			workers.add(n)
		}
	}
	return counts, &census.Capacity{Installed: installed.list(), Workers: workers.list()}
}

type resourceSum struct {
	cpu, memory resource.Quantity
}

func (s *resourceSum) add(n *Node) {
	s.cpu.Add(n.CPU)
	s.memory.Add(n.Memory)
}

func (s *resourceSum) list() clusterinfo.ResourceList {
	return clusterinfo.ResourceList{corev1.ResourceCPU: s.cpu, corev1.ResourceMemory: s.memory}
}
