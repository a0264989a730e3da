package kube

import (
	"crypto/tls"
	"errors"
	"syscall"
	"testing"
	"testing/synctest"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestOnlyAPodWaitsAndOnlyForWhatCanPass(t *testing.T) {
	for name, c := range map[string]struct {
		service string
		err     error
		waits   bool
	}{
		"a pod, refused":     {"10.0.0.1", Failed("reach the hub", syscall.ECONNREFUSED), true},
		"a pod, 503":         {"10.0.0.1", Failed("reach the hub", apierrors.NewServiceUnavailable("")), true},
		"a pod, 429":         {"10.0.0.1", Failed("reach the hub", apierrors.NewTooManyRequests("", 1)), true},
		"a pod, 401":         {"10.0.0.1", Failed("reach the hub", apierrors.NewUnauthorized("")), false},
		"a pod, a wrong CA":  {"10.0.0.1", Failed("reach the hub", &tls.CertificateVerificationError{}), false},
		"a pod, no such API": {"10.0.0.1", &MissingAPIError{}, false},
		"a person, refused":  {"", Failed("reach the hub", syscall.ECONNREFUSED), false},
	} {
		t.Setenv("KUBERNETES_SERVICE_HOST", c.service)
		synctest.Test(t, func(t *testing.T) {
			results := []error{c.err, c.err, nil}
			err := CheckAtStart(t.Context(), func() (next error) {
				next, results = results[0], results[1:]
				return next
			})
			if errors.Is(err, c.err) == c.waits {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}
