package standin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// TerminationGrace is how long a process has after SIGTERM before it is killed.
const TerminationGrace = 5 * time.Second

// Kubelet runs each of a cluster's Deployments as local processes. It does not
// restart one that ends, so that a crash fails the test.
type Kubelet struct {
	*Loop
	cluster  *controlplane.Cluster
	client   client.Client
	binaries string

	mu   sync.Mutex
	pods []*Pod
}

// StartKubelet looks for the programs that containers name in the folder binaries.
func StartKubelet(cluster *controlplane.Cluster, binaries string) (*Kubelet, error) {
	loop, ctx := newLoop()
	c, err := loop.cachedClient(ctx, cluster)
	if err != nil {
		loop.Stop()
		return nil, err
	}
	k := &Kubelet{Loop: loop, cluster: cluster, client: c, binaries: binaries}
	loop.repeat(ctx, k.sync)
	return k, nil
}

// Pods returns the pods of the Deployments with that name.
func (k *Kubelet) Pods(deployment string) []*Pod {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(k.pods), func(pod *Pod) bool { return pod.deployment.Name != deployment })
}

// Stop ends the loop and every pod.
func (k *Kubelet) Stop() {
	k.Loop.Stop()
	for _, pod := range k.pods {
		pod.Stop(TerminationGrace)
	}
}

func (k *Kubelet) sync(ctx context.Context) error {
	var deployments appsv1.DeploymentList
	if err := k.client.List(ctx, &deployments); err != nil {
		return err
	}
	var pods []*Pod
	var errs []error
	counts := make([]int32, len(deployments.Items))
	for _, pod := range k.pods {
		i := slices.IndexFunc(deployments.Items, func(d appsv1.Deployment) bool {
			return d.UID == pod.deployment.UID && equality.Semantic.DeepEqual(d.Spec.Template, pod.deployment.Spec.Template)
		})
		if i < 0 || counts[i] >= *deployments.Items[i].Spec.Replicas {
			pod.Stop(TerminationGrace)
			continue
		}
		if pod.Exited() {
			errs = append(errs, fmt.Errorf("%s exited with %d:\n%s", pod.deployment.Name, pod.ExitCode(), pod.LogTail()))
		}
		counts[i]++
		pods = append(pods, pod)
	}
	for i := range deployments.Items {
		if deployment := &deployments.Items[i]; counts[i] < *deployment.Spec.Replicas {
			if pod, err := k.startPod(ctx, deployment); err != nil {
				errs = append(errs, fmt.Errorf("starting %s: %w", deployment.Name, err))
			} else {
				pods = append(pods, pod)
			}
		}
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	k.pods = pods
	return errors.Join(errs...)
}
