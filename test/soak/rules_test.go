package soak

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const retryAfter = 2 * time.Second

type answer = func(http.ResponseWriter, *http.Request, http.Handler)

func everything(*http.Request) bool { return true }
func isWatch(r *http.Request) bool  { return r.URL.Query().Get("watch") == "true" }
func isRead(r *http.Request) bool   { return r.Method == http.MethodGet }
func isLease(r *http.Request) bool  { return strings.Contains(r.URL.Path, "/leases") }
func isWrite(r *http.Request) bool  { return !isRead(r) && !isLease(r) }

func isDiscovery(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/apis") && strings.Count(r.URL.Path, "/") <= 3
}

func about(part string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.Contains(r.URL.Path, part) }
}

func status(code int) metav1.Status {
	s := apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "injected", 0, false).ErrStatus
	s.APIVersion, s.Kind = "v1", "Status"
	if code == http.StatusGone {
		s.Reason = metav1.StatusReasonExpired
	}
	return s
}

func refuse(code int) answer {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		if code == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
		}
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(status(code))
	}
}

// expire answers as a server does that no longer has a watch's resource version: with an event.
func expire(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "ERROR", "object": status(http.StatusGone)})
}

// hang holds requests until over is closed. A write then arrives late, even if its sender has given up or died.
func hang(over <-chan struct{}) answer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		<-over
		if !isRead(r) {
			r = r.WithContext(context.WithoutCancel(r.Context()))
		}
		next.ServeHTTP(w, r)
	}
}

func loseReply(_ http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(httptest.NewRecorder(), r)
	hangUp()
}

// hideGroups answers discovery as while aggregated API servers are down.
func hideGroups(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if r.URL.Path != "/apis" {
		refuse(http.StatusServiceUnavailable)(w, r, next)
		return
	}
	r.Header.Del("Accept-Encoding")
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	var groups apidiscoveryv2.APIGroupDiscoveryList
	if json.Unmarshal(whole.Body.Bytes(), &groups) != nil || len(groups.Items) == 0 {
		hangUp()
	}
	groups.Items = slices.DeleteFunc(groups.Items, func(g apidiscoveryv2.APIGroupDiscovery) bool { return strings.HasSuffix(g.Name, ".openshift.io") })
	maps.Copy(w.Header(), http.Header{"Content-Type": whole.Header()["Content-Type"]})
	_ = json.NewEncoder(w).Encode(groups)
}
