package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	"github.com/cluster-census/census/test/testbed/fixture"
)

const (
	// settleTime is shorter than most faults, so that a loss which is wrongly believed gets published.
	settleTime    = time.Second
	churnInterval = 700 * time.Millisecond
	maxNodes      = 6
	maxHubLabels  = 4

	ruleReadyNodes = "ready-nodes"
	ruleEdition    = "edition"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// churn keeps changing the spoke's nodes, labels and configuration.
func (s *spoke) churn(ctx context.Context, random *rand.Rand) {
	wait.UntilWithContext(ctx, func(context.Context) {
		s.change(random, pick(random, s.addNode, s.addNode, s.removeNode, s.removeNode, s.flipNode, s.flipNode, s.relabel, s.relabel, s.reconfigure))
	}, churnInterval)
}

func (s *spoke) change(random *rand.Rand, step func(*rand.Rand) error) {
	s.f.withHub(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		return step(random)
	})
}

// addNode gives it an odd size, so that a wrong sum is unlikely to have held before.
func (s *spoke) addNode(random *rand.Rand) error {
	if len(s.nodes) == maxNodes {
		return s.removeNode(random)
	}
	neighbour := pick(random, s.nodes...)
	node := fixture.Node(s.unique("node"), s.look.Nodes[0].Spec.ProviderID)
	node.Status.Capacity[corev1.ResourceCPU] = *resource.NewQuantity(1+random.Int64N(100_000), resource.DecimalSI)
	node.Labels[corev1.LabelTopologyRegion] = pick(random, neighbour.Labels[corev1.LabelTopologyRegion], s.unique("region"))
	node.Labels[corev1.LabelTopologyZone] = pick(random, neighbour.Labels[corev1.LabelTopologyZone], s.unique("zone"))
	s.setNodes(append(slices.Clone(s.nodes), node))
	return s.Client.Create(s.f.ctx, node.DeepCopy())
}

func (s *spoke) removeNode(random *rand.Rand) error {
	if len(s.nodes) == 1 {
		return s.addNode(random)
	}
	gone := pick(random, s.nodes...)
	s.setNodes(slices.DeleteFunc(slices.Clone(s.nodes), func(node *corev1.Node) bool { return node == gone }))
	return s.Client.Delete(s.f.ctx, gone.DeepCopy())
}

func (s *spoke) flipNode(random *rand.Rand) error {
	nodes, i := slices.Clone(s.nodes), random.IntN(len(s.nodes))
	ready := corev1.ConditionTrue
	if isReady(nodes[i]) {
		ready = corev1.ConditionFalse
	}
	nodes[i] = nodes[i].DeepCopy()
	nodes[i].Status.Conditions[0].Status = ready
	s.setNodes(nodes)
	return fixture.Heartbeat(s.f.ctx, s.Client, nodes[i].Name, ready)
}

// relabel adds a label to the ManagedCluster, or changes or removes one.
func (s *spoke) relabel(random *rand.Rand) error {
	if len(s.hubLabels) == maxHubLabels {
		name := s.hubLabels[0]
		s.hubLabels = s.hubLabels[1:]
		s.claims.retire(name)
		s.labels.retire(name)
		return s.patchCluster(fmt.Sprintf(`{"metadata":{"labels":{%q:null}}}`, name))
	}
	if len(s.hubLabels) == 0 || random.IntN(2) == 0 {
		s.hubLabels = append(s.hubLabels, s.unique("team"))
	}
	name, value := s.hubLabels[len(s.hubLabels)-1], s.unique("value")
	s.claims.hold(name, value)
	s.labels.hold(name, value)
	return s.patchCluster(fmt.Sprintf(`{"metadata":{"labels":{%q:%q}}}`, name, value))
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func (s *spoke) patchCluster(patch string) error {
	return s.f.Hub.Client.Patch(s.f.ctx, &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: s.Name}}, mergePatch(patch))
}

func (s *spoke) reconfigure(random *rand.Rand) error {
	if random.IntN(2) == 0 {
		s.claims.retire(s.extraRule)
		s.extraRule = s.unique("extra")
	}
	config := s.inventoryConfig()
	config.Spec.Scores, config.Spec.PodRequests = new(random.IntN(4) > 0), random.IntN(4) == 0
	return s.f.Hub.Apply(s.f.ctx, config)
}

// inventoryConfig returns a new edition.
func (s *spoke) inventoryConfig() *census.InventoryConfig {
	edition := s.unique("edition")
	s.claims.hold(ruleEdition, edition)
	s.claims.hold(s.extraRule, true)
	return &census.InventoryConfig{ObjectMeta: s.hubMeta(), Spec: census.InventoryConfigSpec{
		SettleTime: &metav1.Duration{Duration: settleTime},
		Rules: []census.Rule{
			{Name: ruleReadyNodes, Expression: "nodes.filter(n, n.ready).size()"},
			{Name: ruleEdition, Expression: "'" + edition + "'"},
			{Name: s.extraRule, Expression: "true"},
		},
	}}
}
