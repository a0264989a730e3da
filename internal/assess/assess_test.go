package assess

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cluster-census/census/internal/facts"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

func labeled(values ...string) (s facts.Snapshot) {
	for _, value := range values {
		s.Nodes.Value = append(s.Nodes.Value, facts.NewNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"x": value}}}))
	}
	return s
}

var unreadable = facts.Snapshot{Nodes: facts.Read[[]*facts.Node]{Err: errors.New("unreadable")}}

// step is one assessment, a minute after the last. The settling time is 90 s.
type step struct {
	cluster facts.Snapshot
	spec    census.InventoryConfigSpec
	want    string
}

func TestAClaimOverTime(t *testing.T) {
	rule := func(expression string) census.InventoryConfigSpec {
		return census.InventoryConfigSpec{Rules: []census.Rule{{Name: "r", Expression: expression}}}
	}
	all, first, none := rule(`nodes.all(n, n.labels.x == 'a')`), rule(`nodes[0].labels.x`), census.InventoryConfigSpec{}
	quick := rule(`nodes[0].labels.x`)
	quick.SettleTime = &metav1.Duration{}
	bareMetal := census.InventoryConfigSpec{Overrides: census.Overrides{Platform: "BareMetal"}}
	a, b, ab := labeled("a"), labeled("b"), labeled("a", "b")

	for name, c := range map[string]struct {
		claim string
		steps []step
	}{
		"a blink either way":  {"r", []step{{a, all, "true"}, {ab, all, "true"}, {a, all, "true"}, {ab, all, "true"}, {ab, all, "true"}, {ab, all, "false"}, {a, all, "false"}}},
		"a count":             {"r", []step{{a, rule("size(nodes)"), "1"}, {ab, rule("size(nodes)"), "2"}, {a, rule("size(nodes)"), "2"}}},
		"an edit":             {"r", []step{{ab, all, "false"}, {ab, first, "a"}, {b, first, "a"}}},
		"a broken edit":       {"r", []step{{a, first, "a"}, {a, rule("("), "a"}, {b, rule("("), "a"}, {b, rule("("), "a"}, {b, first, "b"}}},
		"an invalid value":    {"r", []step{{a, first, "a"}, {labeled("!"), first, "a"}, {labeled("!"), first, "a"}, {labeled("!"), first, "a"}}},
		"unreadable nodes":    {"r", []step{{ab, all, "false"}, {unreadable, all, "false"}, {unreadable, all, "false"}, {unreadable, all, "false"}}},
		"a removed rule":      {"r", []step{{a, first, "a"}, {a, none, ""}}},
		"no settling time":    {"r", []step{{a, quick, "a"}, {b, quick, "b"}}},
		"facts have settled":  {"r", []step{{ab, rule("facts.nodes"), "2"}, {a, rule("facts.nodes"), "2"}, {a, rule("facts.nodes"), "2"}, {a, rule("facts.nodes"), "1"}}},
		"an override":         {facts.ClaimPlatform, []step{{a, none, "Other"}, {a, bareMetal, "BareMetal"}, {a, none, "Other"}}},
		"its end, when known": {facts.ClaimPlatform, []step{{unreadable, bareMetal, "BareMetal"}, {unreadable, none, "BareMetal"}, {a, none, "Other"}}},
	} {
		assessor, last := &Assessor{SettleTime: 90 * time.Second}, &Assessment{}
		for i, step := range c.steps {
			last = assessor.Assess(step.cluster, census.AppliedConfig{Name: "ns/c", Spec: step.spec}, last.Published, time.Unix(int64(60*i), 0))
			if got := last.Values[c.claim]; got != step.want {
				t.Errorf("%s, step %d: got %q, want %q", name, i, got, step.want)
			}
		}
	}
}

func TestScoresGoWhenPodsStayUnreadable(t *testing.T) {
	assessor, last, blind := &Assessor{SettleTime: 90 * time.Second}, &Assessment{}, labeled("a")
	blind.Requests.Err = errors.New("forbidden")
	var status census.ClusterInventoryStatus
	for i, cluster := range []facts.Snapshot{labeled("a"), blind, blind, blind, labeled("a")} {
		last = assessor.Assess(cluster, census.AppliedConfig{}, last.Published, time.Unix(int64(60*i), 0))
		if last.UpdateInventory(&status, nil); (status.Scores == nil) != (i == 3) {
			t.Errorf("step %d: the scores are %v", i, status.Scores)
		}
	}
}

func TestARuleOnSetsWaitsWhileThoseAreUnsure(t *testing.T) {
	config := census.AppliedConfig{Spec: census.InventoryConfigSpec{Rules: []census.Rule{{Name: "r", Expression: "'H100' in facts.gpuModels"}}}}
	for unsure, want := range map[bool]string{true: "true", false: "false"} {
		assessor := &Assessor{SettleTime: time.Minute, SetsUnsure: unsure}
		if got := assessor.Assess(labeled("a"), config, facts.Published{Values: map[string]string{"r": "true"}}, time.Unix(0, 0)).Values["r"]; got != want {
			t.Errorf("unsure is %t: got %s", unsure, got)
		}
	}
}
