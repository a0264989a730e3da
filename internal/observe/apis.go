package observe

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/cache"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/informer"
)

// announcers are the objects that come and go with an API. Both are named
// "<something>.<group>".
var announcers = []schema.GroupVersionResource{
	{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"},
	{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"},
}

// wantedGroups and wantedKinds are those that detection or a watch depends on.
var wantedGroups, wantedKinds = wantedAPIs()

func wantedAPIs() (groups sets.Set[string], kinds sets.Set[schema.GroupKind]) {
	detectionGroups, detectionKinds := facts.WantedAPIs()
	groups, kinds = sets.New(detectionGroups...), sets.New(detectionKinds...)
	for _, object := range namedObjects {
		kinds.Insert(object.needs...)
	}
	for kind := range kinds {
		groups.Insert(kind.Group)
	}
	return groups, kinds
}

// apiWatch reads discovery once, and again when a CRD or APIService of a wanted group changes.
type apiWatch struct {
	*query[facts.APIs]
	announcers []*informer.Source
}

func newAPIWatch(c *clients, mapper meta.RESTMapper) *apiWatch {
	w := &apiWatch{query: newQuery("API discovery", func() (facts.APIs, error) { return discover(c.discovery, mapper) })}
	for _, resource := range announcers {
		w.announcers = append(w.announcers, informer.Own(informer.New(resource.Resource, c.metadata.Resource(resource),
			&metav1.PartialObjectMetadata{}, informer.Options{Transform: keepName})))
	}
	return w
}

func keepName(object any) (any, error) {
	if m, ok := object.(*metav1.PartialObjectMetadata); ok {
		m.ObjectMeta = metav1.ObjectMeta{Name: m.Name, ResourceVersion: m.ResourceVersion, CreationTimestamp: m.CreationTimestamp}
	}
	return object, nil
}

func (w *apiWatch) run(ctx context.Context, changed func()) {
	announce := func(object metav1.Object) {
		if _, group, _ := strings.Cut(object.GetName(), "."); wantedGroups.Has(group) {
			w.request()
		}
	}
	// What is older than this is in the first answer from discovery.
	known := time.Now().Add(-informer.Patience)
	events := informer.OnChange(announce)
	handler := cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, initial bool) {
			if m, ok := object.(metav1.Object); ok && (!initial || m.GetCreationTimestamp().After(known)) {
				announce(m)
			}
		},
		UpdateFunc: events.OnUpdate,
		DeleteFunc: events.OnDelete,
	}

	var running sync.WaitGroup
	defer running.Wait()
	for _, source := range w.announcers {
		running.Go(func() { source.Run(ctx, handler, func() {}) })
	}
	w.query.run(ctx, changed)
}

func discover(client discovery.CachedDiscoveryInterface, mapper meta.RESTMapper) (facts.APIs, error) {
	client.Invalidate()
	meta.MaybeResetRESTMapper(mapper)
	served, err := client.ServerGroups()
	if err != nil {
		return facts.APIs{}, err
	}

	apis := facts.APIs{Groups: sets.New[string](), Kinds: sets.New[schema.GroupKind]()}
	for group := range wantedGroups {
		if slices.ContainsFunc(served.Groups, func(g metav1.APIGroup) bool { return g.Name == group }) {
			apis.Groups.Insert(group)
		}
	}
	for kind := range wantedKinds {
		if !apis.Groups.Has(kind.Group) {
			continue
		}
		if _, err := mapper.RESTMapping(kind); err == nil {
			apis.Kinds.Insert(kind)
		} else if !meta.IsNoMatchError(err) {
			return facts.APIs{}, err
		}
	}
	return apis, nil
}
