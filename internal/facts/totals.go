package facts

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// Totals counts the nodes, and sums those that are not virtual.
func Totals(nodes []*Node) (*census.NodeCounts, *census.Capacity) {
	counts := &census.NodeCounts{}
	var installed, workers resourceSum
	for _, n := range nodes {
		if n.Virtual {
			counts.Virtual++
			continue
		}
		counts.Total++
		installed.add(n)
		if n.Ready == corev1.ConditionTrue {
			counts.Ready++
		}
		if n.Schedulable {
			counts.Schedulable++
		}
		if n.Usable {
			counts.Usable++
		}
		if n.ControlPlane {
			counts.ControlPlane++
		}
		if n.Worker {
			counts.Workers++
			workers.add(n)
		}
	}
	return counts, &census.Capacity{Installed: installed.list(), Usable: usable(nodes).list(), Workers: workers.list()}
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

// Amounts is cpu and memory. Each is bounded, so that the sum over any cluster fits.
type Amounts struct {
	MilliCPU, Memory int64
}

const (
	maxAmount = 1 << 48
	gib       = 1 << 30
)

func amountsOf(list corev1.ResourceList) Amounts {
	return Amounts{bounded(list[corev1.ResourceCPU], resource.Milli, maxAmount), bounded(list[corev1.ResourceMemory], 0, maxAmount)}
}

// bounded returns a quantity in a unit, from 0 to limit.
func bounded(q resource.Quantity, unit resource.Scale, limit int64) int64 {
	switch approximate := q.AsApproximateFloat64() / math.Pow10(int(unit)); {
	case !(approximate > 0):
		return 0
	case approximate > float64(limit):
		return limit
	}
	return q.ScaledValue(unit)
}

func (a *Amounts) add(other Amounts) {
	a.MilliCPU += other.MilliCPU
	a.Memory += other.Memory
}

func (a Amounts) list() clusterinfo.ResourceList {
	return clusterinfo.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(a.MilliCPU, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(a.Memory, resource.BinarySI),
	}
}

func usable(nodes []*Node) (sum Amounts) {
	for _, n := range nodes {
		if n.Usable {
			sum.add(n.Allocatable)
		}
	}
	return sum
}
