// Package publish holds the agent's controllers. One turns each snapshot into a
// report; three write that report to the claims, the ManagedClusterInfo and the
// ClusterInventory, so that none waits on another's API server.
package publish

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/cache"
	claimclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1alpha1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/observe"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
	"github.com/cluster-census/census/pkg/client/clientset"
)

// Options are a publisher's inputs.
type Options struct {
	ClusterName string
	Cluster     *observe.Cluster
	Hub         clientset.Interface
	Claims      claimclient.ClusterClaimInterface
	// HostClaims is a host program's informer, or nil.
	HostClaims cache.SharedInformer
	Config     ConfigSource
	// LabelClaims can only be turned off by the configuration, and SettleTime is its default.
	LabelClaims bool
	SettleTime  time.Duration
}

// state is what the controllers share.
type state struct {
	Options
	claimSource, infoSource, inventorySource *informer.Source

	// report and outcome are nil until their controller has run.
	report  atomic.Pointer[report]
	outcome atomic.Pointer[claimOutcome]
}

// hubKey is the cache key of both hub objects.
func (s *state) hubKey() string {
	return cache.NewObjectName(s.ClusterName, s.ClusterName).String()
}

// Run publishes until ctx ends, and returns when all its goroutines have.
func Run(ctx context.Context, options Options) {
	name := options.ClusterName
	s := &state{
		Options: options,
		infoSource: informer.Own(informer.New("the hub's ManagedClusterInfo", options.Hub.ClusterInfoV1beta1().ManagedClusterInfos(name),
			&clusterinfo.ManagedClusterInfo{}, informer.Options{Name: name, Transform: CompactInfo})),
		inventorySource: informer.Own(informer.New("the hub's ClusterInventory", options.Hub.CensusV1alpha1().ClusterInventories(name),
			&census.ClusterInventory{}, informer.Options{Name: name})),
	}
	if options.HostClaims != nil {
		s.claimSource = informer.Borrow("ClusterClaims", options.HostClaims)
	} else {
		s.claimSource = informer.Own(informer.New("ClusterClaims", options.Claims, &clusterv1alpha1.ClusterClaim{}, informer.Options{}))
	}

	info, inventory := newInfoWriter(s), newInventoryWriter(s)
	claims := newClaimWriter(s, all(info.Trigger, inventory.Trigger))
	reports := newReporter(s, all(claims.Trigger, info.Trigger, inventory.Trigger))

	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { options.Cluster.Run(ctx, reports.Trigger, reports.podsChanged) })
	running.Go(func() { options.Config.Notify(ctx, reports.Trigger) })
	running.Go(func() { s.claimSource.Notify(ctx, reports.Trigger) })
	running.Go(func() { s.infoSource.Notify(ctx, all(info.Trigger, claims.Trigger)) })
	running.Go(func() { s.inventorySource.Notify(ctx, all(inventory.Trigger, reports.inventoryChanged)) })
	for _, c := range []*controller.Controller{reports.Controller, claims.Controller, info.Controller, inventory.Controller} {
		running.Go(func() { c.Run(ctx, 1) })
	}
}

func all(triggers ...func()) func() {
	return func() {
		for _, trigger := range triggers {
			trigger()
		}
	}
}
