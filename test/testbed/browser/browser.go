// Package browser drives the headless Chromium on the PATH, over a pipe.
package browser

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/cluster-census/census/test/testbed/expect"
)

// Browser is a running Chromium.
type Browser struct{ ctx context.Context }

// Start starts a Chromium that ends with the test. With none on the PATH the
// test is skipped, or fails if REQUIRE_CHROMIUM is set.
func Start(t testing.TB) *Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	for _, other := range []string{"chromium-browser", "google-chrome"} {
		if err != nil {
			path, err = exec.LookPath(other)
		}
	}
	if err != nil && os.Getenv("REQUIRE_CHROMIUM") != "" {
		t.Fatal("there is no chromium on the PATH, and REQUIRE_CHROMIUM is set")
	} else if err != nil {
		t.Skip("there is no chromium on the PATH")
	}

	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	expect.NoError(t, chromedp.Do(ctx))
	return &Browser{ctx}
}

// Tab is an open file. Its test fails if the page logs an error, breaks its policy or makes a request.
type Tab struct {
	t   testing.TB
	ctx context.Context

	// Close closes the tab before its test ends.
	Close         func()
	faultsAllowed bool
}

// AllowFaults is for a test that provokes them.
func (tab *Tab) AllowFaults() { tab.faultsAllowed = true }

// Open loads a file in a desktop's window, after the steps that prepare the tab.
func (b *Browser) Open(t testing.TB, path string, prepare ...chromedp.Action[chromedp.Void]) *Tab {
	t.Helper()
	var mu sync.Mutex
	var faults []string
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, event.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if event.Entry.Level == log.EntryLevelError {
				faults = append(faults, event.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if event.Request.URL != address {
				faults = append(faults, "a request for "+event.Request.URL)
			}
		}
	}))
	tab := &Tab{t: t, ctx: ctx, Close: cancel}
	t.Cleanup(func() {
		cancel()
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 && !tab.faultsAllowed {
			t.Errorf("the page caused %q", faults)
		}
	})
	// The tab lives as long as the context of its first run, so that one has no timeout.
	expect.NoError(t, chromedp.Do(ctx))
	tab.Do(slices.Concat([]chromedp.Action[chromedp.Void]{chromedp.EmulateViewport(1360, 900)}, prepare)...)
	tab.Do(chromedp.Navigate(address))
	return tab
}

// Ask is an action that sends a command of the DevTools protocol.
func Ask[P, R any](command cdp.Command[P, R], params P) chromedp.Action[R] {
	return func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	}
}

// Send is Ask as a step, with no result.
func Send[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := Ask(command, params)(ctx, target)
		return err
	})
}

// Prefer sets the system's colour scheme to light or dark.
func Prefer(scheme string) chromedp.Action[chromedp.Void] {
	return Send(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

// Do runs steps, and ends the test if one fails.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	Run(tab, chromedp.Steps(steps...))
}

// Run returns an action's result, and ends the test if it fails.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	expect.NoError(tab.t, err)
	return result
}

// Evaluate returns the value of JavaScript, or of the promise that it gives.
func Evaluate[T any](tab *Tab, script string) T {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// Press types keys into whatever has the focus.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.Do(chromedp.KeyEvent(keys))
}

// Click clicks the first element that a CSS selector finds.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Texts returns the text of each visible element that a CSS selector finds.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Evaluate[[]string](tab, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent.trim().replace(/\s+/g, " "))`, selector))
}

// Expect waits until a selector finds those texts.
func (tab *Tab) Expect(selector string, want ...string) {
	tab.t.Helper()
	expect.Eventually(tab.t, func() error { return expect.Equal(want, tab.Texts(selector)) })
}
