// Package observe turns a cluster's API objects into a facts.Snapshot.
package observe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	configclient "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	oauthclient "github.com/openshift/client-go/oauth/clientset/versioned/typed/oauth/v1"
	operatorclient "github.com/openshift/client-go/operator/clientset/versioned/typed/operator/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/cache"

	"github.com/cluster-census/census/internal/facts"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/kube"
)

// Options say how to reach the cluster.
type Options struct {
	Config *rest.Config
	Client *http.Client
	// Nodes and Mapper are a host program's, or nil.
	Nodes  cache.SharedInformer
	Mapper meta.RESTMapper
}

type clients struct {
	core      coreclient.CoreV1Interface
	config    configclient.ConfigV1Interface
	oauth     oauthclient.OauthV1Interface
	operator  operatorclient.OperatorV1Interface
	metadata  metadata.Interface
	discovery discovery.CachedDiscoveryInterface
}

func newClients(ctx context.Context, config *rest.Config, client *http.Client) (*clients, error) {
	var c clients
	var errs [6]error
	c.core, errs[0] = coreclient.NewForConfigAndClient(config, client)
	c.config, errs[1] = configclient.NewForConfigAndClient(config, client)
	c.oauth, errs[2] = oauthclient.NewForConfigAndClient(config, client)
	c.operator, errs[3] = operatorclient.NewForConfigAndClient(config, client)
	c.metadata, errs[4] = metadata.NewForConfigAndClient(config, client)
	c.discovery, errs[5] = kube.NewDiscovery(ctx, config, client)
	return &c, errors.Join(errs[:]...)
}

// Cluster watches everything that facts are drawn from.
type Cluster struct {
	nodes   *nodeSet
	version *serverVersion
	apis    *apiWatch
	objects []*objectWatch
}

// NewCluster prepares the watches. It makes no request; ctx must be the one given to Run.
func NewCluster(ctx context.Context, options Options) (*Cluster, error) {
	clients, err := newClients(ctx, options.Config, options.Client)
	if err != nil {
		return nil, fmt.Errorf("creating clients: %w", err)
	}
	if options.Mapper == nil {
		options.Mapper = restmapper.NewDeferredDiscoveryRESTMapper(clients.discovery)
	}

	c := &Cluster{
		nodes:   newNodeSet(clients.core, options.Nodes),
		version: newServerVersion(clients.discovery),
		apis:    newAPIWatch(clients, options.Mapper),
	}
	for _, object := range namedObjects {
		// An upgrade restarts the API server, which breaks every watch.
		source := object.informer(clients, informer.Options{Name: object.name, Reconnected: c.version.request})
		c.objects = append(c.objects, &objectWatch{namedObject: object, source: informer.Own(source)})
	}
	return c, nil
}

// Run watches until ctx ends, and calls changed when a new Snapshot may differ.
func (c *Cluster) Run(ctx context.Context, changed func()) {
	var running sync.WaitGroup
	defer running.Wait()

	startServed := func() {
		apis, _ := c.apis.get()
		for _, watch := range c.objects {
			if watch.isServed(apis) && !watch.started.Swap(true) {
				running.Go(func() { watch.source.Notify(ctx, changed) })
			}
		}
	}
	startServed()
	running.Go(func() { c.nodes.run(ctx, changed) })
	running.Go(func() { c.version.run(ctx, changed) })
	c.apis.run(ctx, func() {
		startServed()
		changed()
	})
}

// Snapshot returns what is known now, and a count of node changes so far. A
// source that has only just been asked has the error informer.ErrPending.
func (c *Cluster) Snapshot() (snapshot facts.Snapshot, nodeChanges int) {
	snapshot.GitVersion.Value, snapshot.GitVersion.Err = c.version.get()
	var missing sets.Set[string]
	snapshot.APIs, missing, snapshot.Hindrances = c.apis.read()
	snapshot.Nodes, nodeChanges = c.nodes.read()
	for _, watch := range c.objects {
		watch.store(&snapshot, watch.read(snapshot.APIs, missing))
	}
	return snapshot, nodeChanges
}
