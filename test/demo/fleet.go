package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// member is what the hub knows of one cluster.
type member struct {
	claims, labels map[string]string
	inventory      census.ClusterInventoryStatus
	available      bool
}

type fleet map[string]*member

func readFleet(ctx context.Context, hub client.Client) (fleet, error) {
	var clusters clusterv1.ManagedClusterList
	var inventories census.ClusterInventoryList
	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := errors.Join(hub.List(ctx, &inventories), hub.List(ctx, &addOns), hub.List(ctx, &clusters)); err != nil {
		return nil, err
	}
	f := fleet{}
	for _, cluster := range clusters.Items {
		f[cluster.Name] = &member{claims: map[string]string{}, labels: cluster.Labels}
		for _, claim := range cluster.Status.ClusterClaims {
			f[cluster.Name].claims[claim.Name] = claim.Value
		}
	}
	for _, inventory := range inventories.Items {
		f[inventory.Name].inventory = inventory.Status
	}
	for _, addOn := range addOns.Items {
		f[addOn.Namespace].available = meta.IsStatusConditionTrue(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable)
	}
	return f, nil
}

func awaitFleet(ctx context.Context, hub client.Client, done func(fleet) bool) error {
	err := wait.PollUntilContextTimeout(ctx, 25*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		f, err := readFleet(ctx, hub)
		return err == nil && done(f), err
	})
	if err != nil {
		return fmt.Errorf("waiting for the hub to show the fleet: %w", err)
	}
	return nil
}

// isReported is true once every fact of every cluster has reached its ManagedCluster.
func (f fleet) isReported() bool {
	for _, m := range f {
		behind := func(fact census.Fact) bool { return m.claims[fact.Name] != fact.Value }
		judged := meta.IsStatusConditionTrue(m.inventory.Conditions, census.ConditionCurrent) &&
			meta.IsStatusConditionTrue(m.inventory.Conditions, census.ConditionClaimsReported)
		if !m.available || !judged || m.inventory.Nodes == nil || m.labels["vendor"] == "" || slices.ContainsFunc(m.inventory.Facts, behind) {
			return false
		}
	}
	return true
}

func (m *member) notReady() int32 {
	return m.inventory.Nodes.Total - m.inventory.Nodes.Ready
}
