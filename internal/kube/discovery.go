package kube

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
)

const discoveryTimeout = 15 * time.Second

// NewDiscovery returns a cached discovery client whose requests end with ctx.
// client-go's takes no context, and would hold up shutdown when a server hangs.
func NewDiscovery(ctx context.Context, config *rest.Config, client *http.Client) (discovery.CachedDiscoveryInterface, error) {
	transport := client.Transport
	if transport == nil {
		transport = http.DefaultTransport
	}
	direct, err := discovery.NewDiscoveryClientForConfigAndClient(config,
		&http.Client{Transport: boundTransport{ctx, transport}, Timeout: discoveryTimeout})
	if err != nil {
		return nil, err
	}
	return memory.NewMemCacheClient(direct), nil
}

type boundTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The timeout covers the body too, and frees the context afterwards.
	ctx, cancel := context.WithTimeout(t.ctx, discoveryTimeout)
	context.AfterFunc(ctx, cancel)
	return t.next.RoundTrip(request.WithContext(ctx))
}

// Requirement is an API that a process cannot work without.
type Requirement struct {
	Resource schema.GroupVersionResource
	// Cure tells a person how to get it.
	Cure string
}

// MissingAPIError says that a server definitely lacks a required API.
type MissingAPIError struct {
	Server string
	Requirement
}

func (e *MissingAPIError) Error() string {
	return fmt.Sprintf("%s does not serve %s %s; %s", e.Server, e.Resource.GroupResource(), e.Resource.Version, e.Cure)
}

// Require returns an error for the first API that the server lacks or cannot tell of.
func Require(ctx context.Context, config *rest.Config, server string, requirements ...Requirement) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	server = fmt.Sprintf("%s (%s)", server, config.Host)
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()

	served := map[schema.GroupVersion]*metav1.APIResourceList{}
	for _, required := range requirements {
		gv := required.Resource.GroupVersion()
		if served[gv] == nil {
			served[gv] = &metav1.APIResourceList{}
			err := client.RESTClient().Get().AbsPath("/apis", gv.String()).Do(ctx).Into(served[gv])
			if err != nil && !apierrors.IsNotFound(err) {
				return Failed("reach "+server, err)
			}
		}
		if !slices.ContainsFunc(served[gv].APIResources, func(r metav1.APIResource) bool { return r.Name == required.Resource.Resource }) {
			return &MissingAPIError{Server: server, Requirement: required}
		}
	}
	return nil
}
