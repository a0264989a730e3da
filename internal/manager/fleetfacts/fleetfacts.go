// Package fleetfacts copies detected facts to the labels of Rancher Fleet's Clusters.
package fleetfacts

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/fleet"
	"github.com/cluster-census/census/internal/informer"
	"github.com/cluster-census/census/internal/kube"
	"github.com/cluster-census/census/internal/process"
	"github.com/cluster-census/census/internal/store"
	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

const (
	qps     = 50
	workers = 4
)

// Options say which facts go where.
type Options struct {
	Fleet      *rest.Config
	Namespaces []string
	// Facts are some of Names.
	Facts []string
}

// Check returns an error that names the flag at fault.
func (o Options) Check() error {
	if len(o.Namespaces) == 0 || len(o.Facts) == 0 {
		return errors.New("--fleet-namespace or --fleet-facts is empty; give a value, or leave out --fleet-kubeconfig")
	}
	for _, namespace := range o.Namespaces {
		if err := process.CheckName("--fleet-namespace", namespace); err != nil {
			return err
		}
	}
	for _, name := range o.Facts {
		if claims[name] == "" {
			return fmt.Errorf("--fleet-facts: %q cannot be copied; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	return nil
}

// Run works until ctx ends. Trouble with Fleet is logged and retried, and never stops the manager.
func Run(ctx context.Context, inventories *informer.Informer, options Options) error {
	server, err := store.Connect("Fleet", kube.Tune(options.Fleet, "census-manager", qps), kube.RequestTimeout)
	if err != nil {
		return err
	}
	clusters := store.New[*fleet.Cluster](server, fleet.Clusters, store.InNamespaces(options.Namespaces, "")...)
	linkedTo := clusters.Index("link", linkOf)

	// The key is the name of a ManagedCluster.
	queue := controller.New("fleet-facts", func(ctx context.Context, name string) error {
		inventory := informer.Get[*census.ClusterInventory](inventories, cache.NewObjectName(name, name).String())
		if inventory == nil {
			return nil
		}
		var errs []error
		for _, cluster := range linkedTo(name) {
			_, err := clusters.Patch(ctx, cluster, func(c *fleet.Cluster) { setLabels(&c.ObjectMeta, &inventory.Status, options.Facts) })
			errs = append(errs, err)
		}
		return errors.Join(errs...)
	})

	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		informer.Borrow(inventories.String(), inventories).Run(ctx, informer.OnChange(func(inventory metav1.Object) { queue.Enqueue(inventory.GetName()) }), func() {})
	})
	for _, source := range clusters.Sources() {
		running.Go(func() {
			source.Run(ctx, informer.OnChange(func(cluster metav1.Object) {
				if name := linkOf(cluster.(*fleet.Cluster)); name != "" {
					queue.Enqueue(name)
				}
			}), func() {})
		})
	}
	queue.Run(ctx, workers)
	return nil
}

func linkOf(cluster *fleet.Cluster) string {
	return cluster.Annotations[fleet.AnnotationManagedCluster]
}
