package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cluster-census/census/pkg/agent"
)

func TestOnlyAChangeCountsAsRotation(t *testing.T) {
	hub := remote{path: filepath.Join(t.TempDir(), "kubeconfig")}
	load := func(proxy, token string) credentials {
		err := os.WriteFile(hub.path, fmt.Appendf(nil, `{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
			"clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1", "proxy-url": %q}}],
			"users": [{"name": "a", "user": {"token": %q}}]}`, proxy, token), 0o600)
		config, loadErr := hub.load("")
		if err != nil || loadErr != nil {
			t.Fatal(err, loadErr)
		}
		return credentials{hub: config}
	}
	const proxy = "http://127.0.0.1:2"
	first := load(proxy, "1")
	for _, c := range []struct {
		proxy, token string
		same         bool
	}{{proxy, "1", true}, {proxy, "2", false}, {proxy + "0", "1", false}, {"", "1", false}} {
		if first.same(load(c.proxy, c.token)) != c.same {
			t.Errorf("%+v: same is %t", c, !c.same)
		}
	}
}

func TestAnAgentThatWaitsForItsClusterFollowsACorrectedAddress(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
	path := filepath.Join(t.TempDir(), "kubeconfig")
	pointAt := func(server *httptest.Server) {
		if err := os.WriteFile(path, fmt.Appendf(nil, `{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}}],
			"clusters": [{"name": "a", "cluster": {"server": %q}}]}`, server.URL), 0o600); err != nil {
			t.Error(err)
		}
	}
	right := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer right.Close()
	wrong := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		pointAt(right)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer wrong.Close()
	pointAt(wrong)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	f := agentFlags{
		config:     agent.Config{ClusterName: "a", Namespace: "a", SettleTime: time.Minute},
		kubeconfig: path, hub: remote{path: path}, managed: remote{path: path},
	}
	if err := f.run(ctx); !apierrors.IsUnauthorized(err) {
		t.Errorf("want the right server's refusal, got %v", err)
	}
}
