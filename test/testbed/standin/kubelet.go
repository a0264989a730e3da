package standin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// TerminationGrace is how long a process has after SIGTERM before it is killed.
const TerminationGrace = 5 * time.Second

// Kubelet runs each of a cluster's Deployments and Jobs as local processes. It
// does not restart one that ends, so that a crash fails the test.
type Kubelet struct {
	*Loop
	cluster  *controlplane.Cluster
	client   client.Client
	binaries string
	started  int

	mu   sync.Mutex
	pods []*Pod
}

// workload is a Deployment or a Job.
type workload struct {
	client.Object
	spec     corev1.PodSpec
	replicas int32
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

// Pods returns the pods of the workloads with that name.
func (k *Kubelet) Pods(name string) []*Pod {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(k.pods), func(pod *Pod) bool { return pod.owner.GetName() != name })
}

// Stop ends the loop and every pod.
func (k *Kubelet) Stop() {
	k.Loop.Stop()
	for _, pod := range k.pods {
		pod.Stop(TerminationGrace)
	}
}

func (k *Kubelet) workloads(ctx context.Context) (all []workload, err error) {
	var deployments appsv1.DeploymentList
	var jobs batchv1.JobList
	err = errors.Join(k.client.List(ctx, &deployments), k.client.List(ctx, &jobs))
	for _, deployment := range deployments.Items {
		all = append(all, workload{&deployment, deployment.Spec.Template.Spec, *deployment.Spec.Replicas})
	}
	for _, job := range jobs.Items {
		all = append(all, workload{&job, job.Spec.Template.Spec, 1})
	}
	return all, err
}

func (k *Kubelet) sync(ctx context.Context) error {
	workloads, err := k.workloads(ctx)
	if err != nil {
		return err
	}
	var pods []*Pod
	var errs []error
	for _, pod := range k.pods {
		i := slices.IndexFunc(workloads, func(w workload) bool {
			return w.replicas > 0 && w.GetUID() == pod.owner.GetUID() && equality.Semantic.DeepEqual(w.spec, pod.owner.spec)
		})
		if i < 0 {
			pod.Stop(TerminationGrace)
			continue
		}
		workloads[i].replicas--
		pods, errs = append(pods, pod), append(errs, k.tend(ctx, pod, workloads[i].Object))
	}
	for _, w := range workloads {
		if w.replicas == 0 {
			continue
		}
		if pod, err := k.startPod(ctx, w); err != nil {
			errs = append(errs, fmt.Errorf("starting %s: %w", w.GetName(), err))
		} else {
			pods = append(pods, pod)
		}
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	k.pods = pods
	return errors.Join(errs...)
}

// tend refreshes a running pod's volumes, and reports the end of one.
func (k *Kubelet) tend(ctx context.Context, pod *Pod, owner client.Object) error {
	if !pod.Exited() {
		return k.mountVolumes(ctx, pod)
	}
	job, isJob := owner.(*batchv1.Job)
	if !isJob || pod.ExitCode() != 0 {
		return fmt.Errorf("%s exited with %d:\n%s", owner.GetName(), pod.ExitCode(), pod.LogTail())
	}
	if job.Status.Succeeded > 0 {
		return nil
	}
	now := metav1.Now()
	job.Status = batchv1.JobStatus{Succeeded: 1, StartTime: &now, CompletionTime: &now, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue}, {Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}}
	return k.client.Status().Update(ctx, job)
}
