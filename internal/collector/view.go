package collector

import (
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/cluster-census/census/internal/collector/sharding"
	"github.com/cluster-census/census/internal/informer"
)

// views are what one cluster's pipeline sees of the hub.
type views struct {
	info, inventory *view
}

func newViews(h *hub, mark sharding.Mark) views {
	return views{info: &view{SharedInformer: h.infos, mark: mark}, inventory: &view{SharedInformer: h.inventories, mark: mark}}
}

// view lends a shared informer to one pipeline at a time. A handler on the informer itself
// would hear of every cluster. The view hides an object that its mark does not cover, which
// fences the pipeline's writes: each names the version that it is based on.
type view struct {
	cache.SharedInformer
	mark    sharding.Mark
	handler atomic.Pointer[cache.ResourceEventHandler]
}

func (v *view) notify(object metav1.Object) {
	if handler := v.handler.Load(); handler != nil {
		(*handler).OnUpdate(object, object)
	}
}

func (v *view) AddEventHandler(handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	v.handler.Store(&handler)
	return v.SharedInformer, nil
}

func (v *view) RemoveEventHandler(cache.ResourceEventHandlerRegistration) error {
	v.handler.Store(nil)
	return nil
}

func (v *view) GetStore() cache.Store { return markedStore{v.SharedInformer.GetStore(), v} }

type markedStore struct {
	cache.Store
	view *view
}

func (s markedStore) GetByKey(key string) (item any, exists bool, err error) {
	if object := informer.Get[metav1.Object](s.view.SharedInformer, key); object != nil && s.view.mark.Covers(markOf(object)) {
		return object, true, nil
	}
	return nil, false, nil
}
