package publish

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/kube"
)

// firstWriteWait bounds the wait that orders a start: claims, ManagedClusterInfo, ClusterInventory. Both statuses tell
// how the claims went, and the inventory brings new labels, which would make a write of the node list meet a conflict.
const firstWriteWait = time.Second

type hubObject interface {
	comparable
	metav1.Object
}

// statusWriter keeps the status of one hub object. The manager creates the
// object; while it is missing there is nothing to do.
type statusWriter[T hubObject] struct {
	*controller.Controller
	*state
	kind   string
	source *informer.Source
	client kube.Patcher[T]
	clone  func(T) T
	// update changes the agent's fields of a copy of the object.
	update func(T, *report)
	pacer  pacer
	// The first write waits for after, and then reaches tried.
	after, tried milestone
}

func (w *statusWriter[T]) sync(ctx context.Context, _ string) error {
	if w.report.Load() == nil {
		return nil
	}
	w.after.await(ctx, firstWriteWait)
	defer w.tried.reach()

	var missing T
	report, old := w.report.Load(), informer.Get[T](w.source, w.hubKey())
	if old == missing || w.source.Err() != nil {
		return nil //nolint:nilerr // The informer retries, and its recovery brings a sync.
	}
	began := time.Now()
	if wait := w.pacer.wait(began); wait > 0 {
		w.Postpone(wait)
		return nil
	}

	updated := w.clone(old)
	w.update(updated, report)
	stored, err := kube.PatchItems(ctx, w.client, old, updated, "status")
	if err == nil && stored.GetResourceVersion() == old.GetResourceVersion() {
		return nil
	}
	w.pacer.wrote(began, time.Now(), report.nodeChanges)
	if err == nil || apierrors.IsNotFound(err) {
		informer.AwaitWrites(ctx, w.source, map[string]string{w.hubKey(): old.GetResourceVersion()})
	}
	return kube.Failed("write the hub's "+w.kind, err)
}
