// Package faults breaks the connection between census, run inside a test, and a real API server.
package faults

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
)

// Statuses that no server sends.
const (
	// Hang makes a request wait until it is cancelled.
	Hang = -1
	// Drop closes the connection.
	Drop = -2
	// NoRoute is the 404 page of a proxy, which knows nothing of the object.
	NoRoute = -3
)

// A Rule returns the status to answer with, or 0 to let the request through.
type Rule func(*http.Request) int

// On answers each request whose URL holds part with that status.
func On(part string, status int) Rule {
	return func(r *http.Request) int {
		if strings.Contains(r.URL.String(), part) {
			return status
		}
		return 0
	}
}

// At answers each request for exactly that path with that status.
func At(path string, status int) Rule {
	return func(r *http.Request) int {
		if r.URL.Path == path {
			return status
		}
		return 0
	}
}

// Link records the requests of the configs that it wraps, and fails them by a rule.
type Link struct {
	mu       sync.Mutex
	rule     Rule
	requests []*http.Request
	watches  map[*http.Request]context.CancelFunc
}

// Wrap returns a copy of config that goes through the link.
func (l *Link) Wrap(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{l, next} })
	return config
}

// Break applies a rule, and cuts the open watches that it would have failed.
func (l *Link) Break(rule Rule) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rule = rule
	for request, cancel := range l.watches {
		if rule(request) != 0 {
			cancel()
			delete(l.watches, request)
		}
	}
}

// Heal lets every request through again.
func (l *Link) Heal() { l.Break(func(*http.Request) int { return 0 }) }

// Requests returns every request so far.
func (l *Link) Requests() []*http.Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

// Writes returns the method and path of every write so far, Leases aside.
func (l *Link) Writes() []string {
	var writes []string
	for _, r := range l.Requests() {
		if r.Method != http.MethodGet && !strings.Contains(r.URL.Path, "/leases") {
			writes = append(writes, r.Method+" "+r.URL.Path)
		}
	}
	return writes
}

type transport struct {
	*Link
	next http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request, status := t.admit(request)
	switch status {
	case 0:
		return t.next.RoundTrip(request)
	case Drop:
		return nil, io.EOF
	case NoRoute:
		return &http.Response{StatusCode: http.StatusNotFound, Request: request, Body: io.NopCloser(strings.NewReader("no route")), Header: http.Header{"Content-Type": {"text/plain"}}}, nil
	case Hang:
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	body := fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"message":"injected"}`, status)
	return &http.Response{
		StatusCode: status, Request: request, Body: io.NopCloser(strings.NewReader(body)),
		Header: http.Header{"Content-Type": {"application/json"}},
	}, nil
}

func (l *Link) admit(request *http.Request) (admitted *http.Request, status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, request)
	if l.rule != nil {
		status = l.rule(request)
	}
	if request.URL.Query().Get("watch") == "true" {
		ctx, cancel := context.WithCancel(request.Context())
		request = request.WithContext(ctx)
		if l.watches == nil {
			l.watches = map[*http.Request]context.CancelFunc{}
		}
		l.watches[request] = cancel
	}
	return request, status
}
