package integration

import (
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/fixture"
)

// upstreamCRD is stolostron's own ManagedClusterInfo CRD if a copy lies beside the repository, and else ours.
func upstreamCRD(t *testing.T) []client.Object {
	const name = "internal.open-cluster-management.io_managedclusterinfos.yaml"
	root, err := controlplane.RepositoryRoot()
	expect.NoError(t, err)
	path := filepath.Join(root, "..", "shared", "crds", name)
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(root, "deploy", "crds", name)
	}
	t.Log("using", path)
	objects, err := controlplane.ReadFiles(path)
	expect.NoError(t, err)
	return objects
}

func TestInfoFitsTheUpstreamCRD(t *testing.T) {
	t.Parallel()
	s := newSpoke(t, fixture.OpenShift(1))
	s.startSynced()
	testbed.Patch(t, s.Hub, s.Info(), `{"spec":{"masterEndpoint":"https://a","loggingCA":"YQ=="}}`)
	testbed.PatchStatus(t, s.Hub, s.Info(),
		`{"status":{"loggingEndpoint":{"ip":""},"loggingPort":{"port":0},"distributionInfo":{"ocp":{"lastAppliedAPIServerURL":"https://a"}}}}`)
	written := &unstructured.Unstructured{}
	written.SetGroupVersionKind(clusterinfo.SchemeGroupVersion.WithKind("ManagedClusterInfo"))
	expect.NoError(t, s.Hub.Get(t.Context(), client.ObjectKeyFromObject(s.Info()), written))

	// The spoke's API server stands in for a hub that has the other CRD.
	s.apply(upstreamCRD(t)...)
	stored := &unstructured.Unstructured{Object: map[string]any{"spec": written.Object["spec"]}}
	stored.SetGroupVersionKind(written.GroupVersionKind())
	stored.SetNamespace(metav1.NamespaceDefault)
	stored.SetName(written.GetName())
	strict := client.WithFieldValidation(s.Client, metav1.FieldValidationStrict)
	expect.NoError(t, strict.Create(t.Context(), stored))
	stored.Object["status"] = written.DeepCopy().Object["status"]
	expect.NoError(t, strict.Status().Update(t.Context(), stored))
	for _, part := range []string{"spec", "status"} {
		expect.NoError(t, expect.Equal(written.Object[part], stored.Object[part]))
	}
}
