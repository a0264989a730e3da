package report

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
	"github.com/cluster-census/census/test/testbed/standin"
)

func TestReportOfAHub(t *testing.T) {
	hub, fleet := testbed.StartBareHub(t), fixture.VariedFleet(8)
	admin := []string{"--kubeconfig", hub.Kubeconfig, "-o", "-"}
	expectRefusal(t, "census is not installed", admin...)
	testbed.FillHub(t, hub, fleet)
	expect.NoError(t, standin.Accept(t.Context(), hub, "just-joined", nil))

	check := func(args []string, clusters int, want ...string) error {
		html, _, err := runCensus(t, "", append([]string{"report"}, args...)...)
		for _, part := range want {
			err = errors.Join(err, expect.True(strings.Contains(html, part), "the report lacks %q", part))
		}
		return errors.Join(err, expect.Equal(clusters, strings.Count(html, `{"name":`)),
			expect.True(!strings.Contains(html, hub.Config.BearerToken), "the report holds the token"))
	}
	expect.NoError(t, check(admin, 9, "Hub "+hub.Config.Host, "Stale data", "The hub has lost touch", "No data", "#cluster=just-joined"))
	expect.NoError(t, check(append(admin, "-l", "team=search"), 1, "only clusters with team=search", "search-prod-1"))

	viewer := []string{"--kubeconfig", filepath.Join(t.TempDir(), "viewer"), "-o", "-"}
	expect.NoError(t, controlplane.WriteKubeconfig(viewer[1], "hub", hub.User("viewer")))
	expectRefusal(t, "you may not list", viewer...)
	name := metav1.ObjectMeta{Name: "one-cluster"}
	expect.NoError(t, hub.Apply(t.Context(),
		&rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{census.SchemeGroupVersion.Group}, Resources: []string{"clusterinventories"}, ResourceNames: []string{"ml-prod-1"}, Verbs: []string{"get"},
		}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "viewer"}},
		}))
	expect.Eventually(t, func() error { return check(viewer, 1, "ml-prod-1", "only the clusters that its author may read") })

	hub.StopAPIServer()
	expectRefusal(t, hub.Config.Host, admin...)
}
