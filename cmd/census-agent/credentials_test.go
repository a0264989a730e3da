package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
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
