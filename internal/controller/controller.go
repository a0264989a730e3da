// Package controller runs library-go factory controllers around that package's traps.
package controller

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/openshift/library-go/pkg/controller/factory"
	"github.com/openshift/library-go/pkg/operator/events"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/cluster-census/census/internal/kube"
	"github.com/cluster-census/census/internal/metrics"
)

const (
	minRetry = 100 * time.Millisecond
	// maxRetry leaves time for a new leader to mend what an agent is waiting for, within half a minute of a fault.
	maxRetry = 8 * time.Second
)

// SyncFunc brings one key up to date.
type SyncFunc func(ctx context.Context, key string) error

// Controller is a queue and its workers. It runs once.
//
// The factory is given no informers: it would exit the process when one does
// not sync, never remove its handlers, and hide the old object from filters.
// Callers enqueue from handlers of their own, and check their caches themselves.
type Controller struct {
	name      string
	sync      SyncFunc
	context   factory.SyncContext
	backoff   workqueue.TypedRateLimiter[string]
	postponed atomic.Bool

	syncs, failures prometheus.Counter
}

// New returns a controller that must be Run, which frees its queue.
func New(name string, sync SyncFunc) *Controller {
	c := &Controller{
		name:    name,
		sync:    sync,
		context: factory.NewSyncContext(name, events.NewLoggingEventRecorder(name, clock.RealClock{})),
		backoff: workqueue.NewTypedItemExponentialFailureRateLimiter[string](minRetry, maxRetry),
	}
	c.syncs, c.failures = metrics.Controller(name)
	return c
}

// Enqueue asks for a sync of the key.
func (c *Controller) Enqueue(key string) { c.context.Queue().Add(key) }

// EnqueueAfter is Enqueue with a delay.
func (c *Controller) EnqueueAfter(key string, delay time.Duration) {
	c.context.Queue().AddAfter(key, delay)
}

// Trigger asks for a sync of a controller that has only one key.
func (c *Controller) Trigger() { c.Enqueue(factory.DefaultQueueKey) }

// TriggerAfter is Trigger with a delay.
func (c *Controller) TriggerAfter(delay time.Duration) {
	c.context.Queue().AddAfter(factory.DefaultQueueKey, delay)
}

// Postpone is TriggerAfter for a sync that leaves its work for later. That is no success, so the backoff stays.
func (c *Controller) Postpone(delay time.Duration) {
	c.postponed.Store(true)
	c.TriggerAfter(delay)
}

// Run works until ctx ends, and returns when the workers have.
func (c *Controller) Run(ctx context.Context, workers int) {
	defer c.shutDown()
	// The factory hands its workers a context without our logger.
	ctx = klog.NewContext(ctx, klog.FromContext(ctx).WithName(c.name))
	factory.New().
		WithSyncContext(c.context).
		WithSync(func(_ context.Context, syncContext factory.SyncContext) error {
			c.syncOrRetry(ctx, syncContext.QueueKey())
			return nil
		}).
		ToController(c.name, c.context.Recorder()).
		Run(ctx, workers)
}

// shutDown empties the queue, whose keys would otherwise stay in the depth of all queues with its name.
func (c *Controller) shutDown() {
	queue := c.context.Queue()
	queue.ShutDown()
	for key, empty := queue.Get(); !empty; key, empty = queue.Get() {
		queue.Done(key)
	}
}

// syncOrRetry replaces the factory's backoff, which has no jitter and grows to 17 minutes.
func (c *Controller) syncOrRetry(ctx context.Context, key string) {
	if ctx.Err() != nil {
		return
	}
	err := c.sync(ctx, key)
	c.syncs.Inc()
	if c.postponed.Swap(false) && err == nil {
		return
	}
	if err == nil || ctx.Err() != nil {
		c.backoff.Forget(key)
		return
	}
	c.context.Queue().AddAfter(key, wait.Jitter(c.backoff.When(key), 0.25))

	logger := klog.FromContext(ctx)
	if key != factory.DefaultQueueKey {
		logger = logger.WithValues("key", key)
	}
	if failure := (*kube.Failure)(nil); errors.As(err, &failure) {
		logger = logger.WithValues("cause", failure.Cause)
	}
	if kube.IsStale(err) {
		logger.V(2).Info("Retrying from a newer cache", "err", err)
	} else {
		c.failures.Inc()
		logger.Error(err, "Sync failed; retrying")
	}
}
