package soak

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/cert"

	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
)

// relay stands between one of census's processes and an API server.
type relay struct {
	net.Listener
	name    string
	cluster *controlplane.Cluster
	proxy   http.Handler

	mu    sync.Mutex
	rules []*rule
	// outages counts the faults that keep the relay down.
	outages     int
	connections map[net.Conn]bool
	watches     map[*http.Request]context.CancelFunc
	// revoked holds the serial numbers of client certificates.
	revoked map[string]bool
}

// A rule answers the requests that it matches. next is the API server.
type rule struct {
	matches func(*http.Request) bool
	answer  func(w http.ResponseWriter, r *http.Request, next http.Handler)
}

func startRelay(t *testing.T, name string, cluster *controlplane.Cluster) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	target, err := url.Parse(cluster.Config.Host)
	expect.NoError(t, err)
	upstream, err := rest.TransportFor(rest.AnonymousClientConfig(cluster.Config))
	expect.NoError(t, err)
	clientCA, err := cert.NewPool(filepath.Join(cluster.Dir, "ca.crt"))
	expect.NoError(t, err)

	quiet := log.New(io.Discard, "", 0)
	r := &relay{
		Listener: listener, name: name, cluster: cluster,
		connections: map[net.Conn]bool{}, watches: map[*http.Request]context.CancelFunc{}, revoked: map[string]bool{},
	}
	r.proxy = &httputil.ReverseProxy{
		Transport: upstream, FlushInterval: -1, ErrorLog: quiet,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(target)
			r.passIdentity(request)
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { hangUp() },
	}
	server := &http.Server{
		Handler: r, ErrorLog: quiet, TLSConfig: &tls.Config{ClientCAs: clientCA, ClientAuth: tls.VerifyClientCertIfGiven},
	}
	go func() { // It returns when closed.
		_ = server.ServeTLS(r, filepath.Join(cluster.Dir, "serving.crt"), filepath.Join(cluster.Dir, "serving.key"))
	}()
	t.Cleanup(func() { _ = server.Close() })
	return r
}

func hangUp() { panic(http.ErrAbortHandler) }

// passIdentity acts as a client certificate's subject, since TLS ends here. A token passes as it is.
func (r *relay) passIdentity(request *httputil.ProxyRequest) {
	if certificates := request.In.TLS.PeerCertificates; len(certificates) > 0 {
		header, subject := request.Out.Header, certificates[0].Subject
		header.Set("Authorization", "Bearer "+r.cluster.Config.BearerToken)
		header.Set(transport.ImpersonateUserHeader, subject.CommonName)
		header[transport.ImpersonateGroupHeader] = subject.Organization
	}
}

// writeKubeconfig saves credentials with the relay as their server.
func (r *relay) writeKubeconfig(path string, credentials rest.Config) error {
	credentials.Host, credentials.CAData = "https://"+r.Addr().String(), r.cluster.Config.CAData
	return controlplane.WriteKubeconfig(path, r.name, &credentials)
}

// Accept closes new connections during an outage. The port stays ours, so that nothing else can get it.
func (r *relay) Accept() (net.Conn, error) {
	for {
		connection, err := r.Listener.Accept()
		if err != nil {
			return nil, err
		}
		r.mu.Lock()
		up := r.outages == 0
		if up {
			r.connections[connection] = true
		}
		r.mu.Unlock()
		if up {
			return connection, nil
		}
		_ = connection.Close()
	}
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	request = request.WithContext(ctx)
	// A client stops sending when it sees a refusal, and a proxy that waits for the rest never ends its reply.
	body, err := io.ReadAll(request.Body)
	if err != nil {
		hangUp()
	}
	request.Body = io.NopCloser(bytes.NewReader(body))

	r.mu.Lock()
	rules := slices.Clone(r.rules)
	if certificates := request.TLS.PeerCertificates; len(certificates) > 0 && r.revoked[certificates[0].SerialNumber.String()] {
		rules = []*rule{{everything, refuse(http.StatusUnauthorized)}}
	}
	if isWatch(request) {
		r.watches[request] = cancel
		defer r.locked(func() { delete(r.watches, request) })
	}
	r.mu.Unlock()

	if i := slices.IndexFunc(rules, func(rule *rule) bool { return rule.matches(request) }); i >= 0 {
		rules[i].answer(w, request, r.proxy)
	} else {
		r.proxy.ServeHTTP(w, request)
	}
}

func (r *relay) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// apply drops the watches that the rule matches, and follows it until lifted.
func (r *relay) apply(added rule) (lift func()) {
	r.locked(func() { r.rules = append(r.rules, &added) })
	r.dropWatches(added.matches)
	return func() {
		r.locked(func() { r.rules = slices.DeleteFunc(r.rules, func(have *rule) bool { return have == &added }) })
	}
}

func (r *relay) dropWatches(matches func(*http.Request) bool) {
	r.locked(func() {
		for request, cancel := range r.watches {
			if matches(request) {
				cancel()
			}
		}
	})
}

// takeDown closes every connection until lifted.
func (r *relay) takeDown() (lift func()) {
	r.locked(func() {
		r.outages++
		for connection := range r.connections {
			_ = connection.Close()
		}
		clear(r.connections)
	})
	return func() { r.locked(func() { r.outages-- }) }
}
