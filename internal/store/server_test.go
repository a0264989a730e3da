package store

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cluster-census/census/internal/kube"
)

type silentServer struct{ answers bool }

func (s *silentServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.answers {
		return &http.Response{Body: http.NoBody}, nil
	}
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestASilentServerHoldsOneRequestAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &silentServer{}
		b := &breaker{next: server}
		ask := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			response, err := b.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
			if err != nil {
				return err
			}
			return response.Body.Close()
		}
		if err := ask(); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("the first request: %v", err)
		}
		probe := make(chan error)
		go func() { probe <- ask() }()
		synctest.Wait()
		if start, err := time.Now(), ask(); !errors.Is(err, kube.ErrNoAnswer) || time.Since(start) > 0 {
			t.Errorf("a request beside the probe: %v after %s", err, time.Since(start))
		}
		<-probe

		server.answers = true
		if err := ask(); err != nil || b.silent.Load() {
			t.Errorf("after the server is back: %v, silent is %t", err, b.silent.Load())
		}
	})
}
