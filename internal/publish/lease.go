package publish

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	applycoordination "k8s.io/client-go/applyconfigurations/coordination/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/cluster-census/census/internal/addon"
	"github.com/cluster-census/census/internal/controller"
	"github.com/cluster-census/census/internal/kube"
)

const leaseSeconds = 60

// RenewLease keeps the Lease that OCM judges the add-on's health by, until ctx
// ends. addon-framework's updater is not used: it ignores cancellation, and
// waits a minute after any failure, such as a namespace that is a moment late.
func RenewLease(ctx context.Context, client coordinationclient.LeasesGetter, namespace string) {
	var renewals *controller.Controller
	renewals = controller.New("lease", func(ctx context.Context, _ string) error {
		ctx, cancel := context.WithTimeout(ctx, kube.RequestTimeout)
		defer cancel()
		// Unlike a create, an apply can be granted for one name only.
		lease := applycoordination.Lease(addon.Name, namespace).WithSpec(
			applycoordination.LeaseSpec().WithLeaseDurationSeconds(leaseSeconds).WithRenewTime(metav1.NowMicro()))
		if _, err := client.Leases(namespace).Apply(ctx, lease, metav1.ApplyOptions{FieldManager: addon.Name, Force: true}); err != nil {
			return kube.Failed("renew the Lease in namespace "+namespace, err)
		}
		renewals.TriggerAfter(wait.Jitter(leaseSeconds*time.Second, 0.25))
		return nil
	})
	renewals.Trigger()
	renewals.Run(ctx, 1)
}
