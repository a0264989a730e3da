package manager

import (
	"context"

	"k8s.io/client-go/kubernetes"

	"github.com/cluster-census/census/internal/election"
)

const leaderLease = "census-manager"

func whileLeading(ctx context.Context, client kubernetes.Interface, namespace string, work func(context.Context) error) error {
	return election.Lease{Client: client, Namespace: namespace, Name: leaderLease, Program: "the manager", Server: "the hub"}.WhileLeading(ctx, work)
}
