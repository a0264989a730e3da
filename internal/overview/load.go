package overview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// Query says which clusters to read. The zero value reads all that the user may.
type Query struct {
	// Names are clusters that must exist.
	Names []string
	// Selector is matched with the labels of the ManagedClusters.
	Selector labels.Selector
	// Progress is told how many clusters were read. total is 0 while it is unknown. Calls never overlap.
	Progress func(done, total int)
}

// Fleet is the clusters that one user may read.
type Fleet struct {
	// Clusters are sorted by name.
	Clusters []Cluster
	// Partial is set when the user may not list the whole fleet, so that the hub may have more.
	Partial bool
}

// Load reads the fleet. Its error is one line for the user.
func (h *Hub) Load(ctx context.Context, query Query) (*Fleet, error) {
	r := &reading{hub: h, query: query, managed: map[string]*clusterv1.ManagedCluster{}, inventories: map[string]*census.ClusterInventory{}}
	read := r.all
	if len(query.Names) > 0 {
		read = r.named
	}
	if err := read(ctx); err != nil {
		return nil, err
	}

	fleet := &Fleet{Partial: r.partial}
	for name := range sets.KeySet(r.managed).Union(sets.KeySet(r.inventories)) {
		var metadata *metav1.ObjectMeta
		if managed := r.managed[name]; managed != nil {
			metadata = &managed.ObjectMeta
		}
		if cluster := NewCluster(metadata, r.inventories[name]); query.Selector == nil || query.Selector.Matches(labels.Set(cluster.Labels)) {
			fleet.Clusters = append(fleet.Clusters, cluster)
		}
	}
	slices.SortFunc(fleet.Clusters, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return fleet, nil
}

// reading is one call of Load.
type reading struct {
	hub         *Hub
	query       Query
	managed     map[string]*clusterv1.ManagedCluster
	inventories map[string]*census.ClusterInventory
	partial     bool

	mu          sync.Mutex
	done, total int
}

func (r *reading) expect(total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.total = total
}

func (r *reading) count() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done++; r.query.Progress != nil {
		r.query.Progress(r.done, r.total)
	}
}

func (r *reading) all(ctx context.Context) error {
	var clusters errgroup.Group
	clusters.Go(func() error {
		err := list(ctx, r.hub.request(managedClusters, "").SetHeader("Accept", acceptMetadataList), func(c *clusterv1.ManagedCluster) {
			c.ManagedFields, r.managed[c.Name] = nil, c
		})
		r.expect(len(r.managed))
		return err
	})
	err := list(ctx, r.hub.request(inventories, metav1.NamespaceAll), func(inventory *census.ClusterInventory) {
		// Whoever may write in one namespace must not speak for another cluster.
		if inventory.Name == inventory.Namespace {
			inventory.ManagedFields, r.inventories[inventory.Name] = nil, inventory
			r.count()
		}
	})
	clustersErr := clusters.Wait()
	switch {
	case err != nil && !apierrors.IsForbidden(err):
		return r.hub.explain(err)
	case clustersErr != nil && !isDenied(clustersErr):
		return r.hub.explain(clustersErr)
	case err != nil:
		return r.permitted(ctx, clustersErr == nil)
	}
	return nil
}

func isDenied(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) }

// permitted reads cluster by cluster, for a user who may not list all inventories.
func (r *reading) permitted(ctx context.Context, clustersListed bool) error {
	names := sets.List(sets.KeySet(r.managed))
	if !clustersListed {
		var err error
		if names, err = r.hub.guessNames(ctx); err != nil {
			return r.hub.explain(err)
		}
	}
	forbidden, err := r.getInventories(ctx, names)
	if err != nil {
		return err
	}
	for name := range forbidden {
		delete(r.managed, name)
	}
	if r.partial = true; len(r.inventories)+len(r.managed) > 0 {
		return nil
	}
	return cmp.Or(r.hub.requireCensus(ctx), fmt.Errorf(
		"you may not list clusterinventories on %s; name the clusters that you may read, or ask for the ClusterRole %s", r.hub.Server(), ViewRole))
}

func (r *reading) getInventories(ctx context.Context, names []string) (forbidden sets.Set[string], err error) {
	r.expect(len(names))
	answers, err := getEach[census.ClusterInventory](ctx, r.hub, inventories, names, r.count)
	if err != nil {
		return nil, r.hub.explain(err)
	}
	forbidden = sets.New[string]()
	for i, answer := range answers {
		if answer.forbidden {
			forbidden.Insert(names[i])
		} else if answer.object != nil {
			r.inventories[names[i]] = answer.object
		}
	}
	return forbidden, nil
}

func (r *reading) named(ctx context.Context) error {
	names := sets.List(sets.New(r.query.Names...))
	for _, name := range names {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	forbidden, err := r.getInventories(ctx, names)
	if err != nil {
		return err
	}
	if len(r.inventories) == 0 {
		if err := r.hub.requireCensus(ctx); err != nil {
			return err
		}
	}
	answers, err := getEach[clusterv1.ManagedCluster](ctx, r.hub, managedClusters, names, func() {})
	if err != nil {
		return r.hub.explain(err)
	}
	for i, name := range names {
		switch {
		case forbidden.Has(name):
			return fmt.Errorf("you may not read the cluster %s; ask for the ClusterRole %s in the namespace %s", name, ViewRole, name)
		case answers[i].object != nil:
			r.managed[name] = answers[i].object
		case r.inventories[name] == nil:
			return fmt.Errorf("%w %s; see census get clusters", ErrNoSuchCluster, name)
		}
	}
	return nil
}

// ErrNoSuchCluster is wrapped by the error for a name that the hub does not know.
var ErrNoSuchCluster = errors.New("the hub has no cluster")

// CheckName returns an error unless a cluster can have that name.
func CheckName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q cannot be a cluster's name; see census get clusters", name)
	}
	return nil
}
