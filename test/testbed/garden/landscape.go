// Package garden runs a seed, a Shoot and a Fleet manager as API servers beside
// a hub, and plays the parts of gardenlet and gardener-resource-manager.
package garden

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// Landscape is the API servers. Every Shoot is served by the same one.
type Landscape struct {
	Seed, Shoot, Fleet, Hub *controlplane.Cluster
}

// Start adds a seed, a Shoot and Fleet to a hub that has census's CRDs.
// UPSTREAM_CRDS names a folder of Gardener's and Fleet's own CRDs to use in place of ours.
func Start(ctx context.Context, plane *controlplane.Plane, hub *controlplane.Cluster) (Landscape, error) {
	l := Landscape{Hub: hub}
	var starting errgroup.Group
	start := func(cluster **controlplane.Cluster, name string, prepare func() error) {
		starting.Go(func() (err error) {
			if *cluster, err = plane.NewCluster(ctx, controlplane.Options{Name: name}); err != nil {
				return err
			}
			return prepare()
		})
	}
	start(&l.Seed, "seed", func() error { return MakeSeed(ctx, l.Seed) })
	start(&l.Shoot, "shoot", func() error { return nil })
	start(&l.Fleet, "fleet", func() error { return installCRDs(ctx, l.Fleet, "fleet.cattle.io") })
	err := starting.Wait()
	return l, err
}

// MakeSeed gives a cluster what gardenlet would.
func MakeSeed(ctx context.Context, cluster *controlplane.Cluster) error {
	priority := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "gardener-system-900"}}
	return errors.Join(installCRDs(ctx, cluster, "*.gardener.cloud"), cluster.Apply(ctx, priority))
}

func installCRDs(ctx context.Context, cluster *controlplane.Cluster, group string) error {
	root, err := controlplane.RepositoryRoot()
	if err != nil {
		return err
	}
	dir := cmp.Or(os.Getenv("UPSTREAM_CRDS"), filepath.Join(root, "test", "testbed", "garden", "crds"))
	crds, err := controlplane.ReadFiles(filepath.Join(dir, group+"_*.yaml"))
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, crds...)
}

func object(group, kind, namespace, name string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetAPIVersion(group + "/v1alpha1")
	o.SetKind(kind)
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}

// FleetCluster names one of Fleet's Clusters.
func FleetCluster(namespace, name string) *unstructured.Unstructured {
	return object("fleet.cattle.io", "Cluster", namespace, name)
}
