package standin

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// appliedWork is what an AppliedManifestWork records.
type appliedWork struct {
	generation int64
	objects    []client.Object
}

func (k *klusterlet) applyWorks(ctx context.Context) error {
	var works workv1.ManifestWorkList
	errs := []error{k.hub.List(ctx, &works, client.InNamespace(k.name))}
	for i := range works.Items {
		errs = append(errs, k.applyWork(ctx, &works.Items[i]))
	}
	return errors.Join(errs...)
}

func (k *klusterlet) applyWork(ctx context.Context, work *workv1.ManifestWork) error {
	id := string(work.UID)
	if work.DeletionTimestamp != nil {
		if err := k.prune(ctx, work, nil); err != nil || !controllerutil.RemoveFinalizer(work, workv1.ManifestWorkFinalizer) {
			return err
		}
		delete(k.applied, id)
		return k.hub.Update(ctx, work)
	}
	if controllerutil.AddFinalizer(work, workv1.ManifestWorkFinalizer) {
		return k.hub.Update(ctx, work)
	}

	if k.applied[id].generation != work.Generation {
		objects, err := Manifests(work)
		if err != nil {
			return err
		}
		// A manifest that fails, such as one ahead of its namespace, stops no other.
		errs := []error{k.prune(ctx, work, objects)}
		for _, object := range objects {
			errs = append(errs, k.ownCluster.Apply(ctx, object))
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		k.applied[id] = appliedWork{work.Generation, objects}
	}
	return changeStatus(ctx, k.hub, work, func() {
		setCondition(&work.Status.Conditions, workv1.WorkApplied, metav1.ConditionTrue, "AppliedManifestWorkComplete")
		setCondition(&work.Status.Conditions, workv1.WorkAvailable, metav1.ConditionTrue, "ResourcesAvailable")
	})
}

// Manifests decodes a ManifestWork's objects.
func Manifests(work *workv1.ManifestWork) ([]client.Object, error) {
	var objects []client.Object
	for _, manifest := range work.Spec.Workload.Manifests {
		decoded, err := controlplane.Decode(manifest.Raw)
		if err != nil {
			return nil, err
		}
		objects = append(objects, decoded...)
	}
	return objects, nil
}

// prune deletes what the work had applied and no longer holds, unless a rule orphans it.
func (k *klusterlet) prune(ctx context.Context, work *workv1.ManifestWork, keep []client.Object) error {
	var orphans []workv1.OrphaningRule
	if option := work.Spec.DeleteOption; option != nil && option.SelectivelyOrphan != nil {
		orphans = option.SelectivelyOrphan.OrphaningRules
	}
	for _, object := range k.applied[string(work.UID)].objects {
		id := identify(object)
		if slices.Contains(orphans, id) || slices.ContainsFunc(keep, func(kept client.Object) bool { return identify(kept) == id }) {
			continue
		}
		if err := k.spoke.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func identify(object client.Object) workv1.OrphaningRule {
	resource, _ := meta.UnsafeGuessKindToResource(object.GetObjectKind().GroupVersionKind())
	return workv1.OrphaningRule{Group: resource.Group, Resource: resource.Resource, Namespace: object.GetNamespace(), Name: object.GetName()}
}
