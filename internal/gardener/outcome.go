package gardener

import (
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cluster-census/census/internal/kube"
)

// outcome is how one try at an operation went.
type outcome struct {
	// summary describes a success.
	summary string
	// failed, waiting and stale keep the operation from succeeding. postponed is retried after it has.
	failed, waiting, stale, postponed []error
}

func (o *outcome) add(err error) {
	switch {
	case err == nil:
	case isWaiting(err):
		o.waiting = append(o.waiting, err)
	case kube.IsStale(err):
		o.stale = append(o.stale, err)
	default:
		o.failed = append(o.failed, err)
	}
}

func (o *outcome) succeeded() bool { return len(o.failed)+len(o.waiting)+len(o.stale) == 0 }

// retry returns what another try may cure.
func (o *outcome) retry() error {
	return errors.Join(slices.DeleteFunc(slices.Concat(o.failed, o.postponed, o.stale), isConfigError)...)
}

func isConfigError(err error) bool { return errors.As(err, new(configError)) }

func describe(errs []error) string {
	var lines []string
	for _, err := range errs {
		if !slices.Contains(lines, err.Error()) {
			lines = append(lines, err.Error())
		}
	}
	return kube.Clip(strings.Join(lines, ". "))
}

// overdue starts the error that a long wait becomes.
const overdue = "still "

// report writes the outcome into a status, and leaves one alone that already says so.
//
// Waiting is no error at first, because an error cuts gardenlet's own wait short.
func (o *outcome) report(e *extension, operation operationType, now time.Time, patience time.Duration) {
	status, last := &e.Status, e.Status.LastOperation
	wantedError := ""
	switch {
	case len(o.failed) > 0:
		wantedError = describe(o.failed)
	case len(o.stale) > 0:
		return
	case len(o.waiting) == 0:
		summary := o.summary
		if len(o.postponed) > 0 {
			summary = "Postponed, and retried in the background: " + describe(o.postponed)
		}
		if last.State != stateSucceeded || last.Description != summary {
			e.setOperation(operation, stateSucceeded, summary, now)
		}
		status.LastError = nil
		return
	case last.State == stateProcessing && now.Sub(last.LastUpdateTime.Time) >= patience,
		last.State == stateError && strings.HasPrefix(last.Description, overdue):
		wantedError = overdue + describe(o.waiting)
	default:
		if last.State != stateProcessing {
			e.start(operation, now)
		}
		status.LastError = nil
		return
	}

	if last.State != stateError || status.LastError == nil || status.LastError.Description != wantedError {
		e.setOperation(operation, stateError, wantedError, now)
		status.LastError = &lastError{Description: wantedError, LastUpdateTime: status.LastOperation.LastUpdateTime}
		if slices.ContainsFunc(o.failed, isConfigError) {
			status.LastError.Codes = []string{"ERR_CONFIGURATION_PROBLEM"}
		}
	}
}

func (e *extension) start(operation operationType, now time.Time) {
	e.setOperation(operation, stateProcessing, string(operation)+" is under way", now)
}

var progress = map[operationState]int32{stateProcessing: 1, stateError: 50, stateSucceeded: 100}

func (e *extension) setOperation(operation operationType, state operationState, description string, now time.Time) {
	// gardenlet's clock may be ahead of ours, and it accepts no earlier time.
	if asked := e.askedAt(); asked.After(now) {
		now = asked
	}
	e.Status.LastOperation = lastOperation{
		Type: operation, State: state, Progress: progress[state], Description: description, LastUpdateTime: metav1.NewTime(now),
	}
	if state != stateProcessing {
		e.Status.ObservedGeneration = e.Generation
	}
}
