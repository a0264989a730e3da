package testbed

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/strvals"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// ManagerNamespace is the namespace of the release.
const ManagerNamespace = "census"

// RenderChart returns the chart's objects, with the Deployment last. Each of
// values is as for helm's --set.
func RenderChart(values ...string) ([]client.Object, error) {
	root, err := controlplane.RepositoryRoot()
	if err != nil {
		return nil, err
	}
	chart, err := loader.LoadDir(filepath.Join(root, "deploy", "charts", "census"))
	if err != nil {
		return nil, err
	}
	overrides, err := strvals.Parse(strings.Join(values, ","))
	if err != nil {
		return nil, err
	}
	input, err := chartutil.ToRenderValues(chart, overrides, chartutil.ReleaseOptions{Name: "census", Namespace: ManagerNamespace}, nil)
	if err != nil {
		return nil, err
	}
	rendered, err := engine.Render(chart, input)
	if err != nil {
		return nil, err
	}

	var documents []string
	for _, crd := range chart.CRDObjects() {
		documents = append(documents, string(crd.File.Data))
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if strings.HasSuffix(name, ".yaml") {
			documents = append(documents, rendered[name])
		}
	}
	objects, err := controlplane.Decode([]byte(strings.Join(documents, "\n---\n")))
	isDeployment := func(o client.Object) bool { return o.GetObjectKind().GroupVersionKind().Kind == "Deployment" }
	if i := slices.IndexFunc(objects, isDeployment); i >= 0 {
		objects = slices.Concat(objects[:i], objects[i+1:], objects[i:i+1])
	}
	return objects, err
}

// InstallChart installs or upgrades the release, and deletes what it no longer holds.
func (b *Bed) InstallChart(ctx context.Context, values ...string) error {
	objects, err := RenderChart(values...)
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ManagerNamespace}}
	if err := b.Hub.Apply(ctx, append([]client.Object{namespace}, objects...)...); err != nil {
		return err
	}
	for _, old := range b.release {
		if !slices.ContainsFunc(objects, func(o client.Object) bool {
			return o.GetName() == old.GetName() && o.GetObjectKind().GroupVersionKind() == old.GetObjectKind().GroupVersionKind()
		}) {
			if err := b.Hub.Client.Delete(ctx, old); err != nil {
				return err
			}
		}
	}
	b.release = objects
	return nil
}
