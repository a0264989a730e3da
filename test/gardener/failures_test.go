package gardener

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/faults"
)

func TestErrorsAreReportedAndRetried(t *testing.T) {
	r := newRig(t)
	r.fleetLink.Break(faults.On("/", http.StatusServiceUnavailable))
	r.start()
	s := r.enable("web")
	s.AwaitError("on Fleet", "503")
	expect.Eventually(t, func() error { return expect.True(s.hubConfig().BearerToken != "", "the hub waits for Fleet") })
	r.fleetLink.Heal()
	s.AwaitReady("Registered")

	// None of these says that the Shoot is not registered. The last is a proxy's page.
	r.fleetLink.Break(faults.On("/", http.StatusForbidden))
	s.Delete()
	s.AwaitError("403")
	r.fleetLink.Break(faults.On("/", faults.Drop))
	s.AwaitError("the request failed")
	r.fleetLink.Break(faults.On("/", faults.NoRoute))
	s.AwaitError("404")
	r.fleetLink.Heal()
	s.awaitRemoved()
}

func TestAToleratedOutageFailsNoShootAndOrphansNothing(t *testing.T) {
	r := newRig(t)
	r.options.TolerateOutages = true
	stop := r.start()
	deleted := r.registered("old")

	r.fleetLink.Break(faults.On("/", http.StatusBadGateway))
	r.hubLink.Break(faults.On("/", faults.Drop))
	created := r.enable("new")
	created.AwaitReady("Postponed", "on Fleet", "on the hub")
	deleted.Delete()
	deleted.AwaitDeleted()
	expect.NoError(t, expect.True(deleted.unregistered() != nil, "the outage is none"))

	stop()
	r.fleetLink.Heal()
	r.hubLink.Heal()
	r.start()
	created.AwaitReady("Registered")
	expect.NoError(t, created.hasCurrentTokens())
	deleted.awaitRemoved()
	expect.Eventually(t, func() error {
		var notes corev1.ConfigMapList
		expect.NoError(t, r.Seed.Client.List(t.Context(), &notes, client.InNamespace(r.Name)))
		return expect.Equal(0, len(notes.Items))
	})

	// A refusal is no outage.
	r.fleetLink.Break(faults.On("/", http.StatusForbidden))
	r.enable("refused").AwaitError("403")
}

func TestASilentFleetIsTolerated(t *testing.T) {
	r := newRig(t)
	r.options.TolerateOutages, r.options.TargetTimeout = true, time.Second
	r.start()
	r.registered("first")
	r.fleetLink.Break(faults.On("/", faults.Hang))
	s := r.enable("second")
	s.AwaitReady("Postponed", "on Fleet: no answer in time")
	expect.Eventually(t, func() error { return expect.True(s.hubConfig().BearerToken != "", "the hub waits for Fleet") })
}

var crashPoint = regexp.MustCompile(`--(?:kept|abandoned)(\d+)`)

// crash lets a Shoot whose name ends in n make n writes, and then fails all of its requests.
type crash struct {
	mu     sync.Mutex
	writes map[string]int
	// sent keeps a write that is repeated after a conflict from counting twice.
	sent map[string]bool
}

func (c *crash) rule(request *http.Request) int {
	text := request.Method + request.URL.Path
	if request.GetBody != nil {
		body, _ := request.GetBody()
		data, _ := io.ReadAll(body)
		text += string(data)
	}
	match := crashPoint.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if allowed, _ := strconv.Atoi(match[1]); c.writes[match[0]] >= allowed {
		return http.StatusServiceUnavailable
	}
	if request.Method != http.MethodGet && !c.sent[text] {
		c.sent[text] = true
		c.writes[match[0]]++
	}
	return 0
}

// crashDuring runs the extension until each Shoot is at its crash point or past the last, and ends it there.
func (r *rig) crashDuring(furthest func() error) {
	c := &crash{writes: map[string]int{}, sent: map[string]bool{}}
	links := []*faults.Link{&r.seedLink, &r.fleetLink, &r.hubLink}
	for _, link := range links {
		link.Break(c.rule)
	}
	stop := r.start()
	expect.Eventually(r.T, furthest)
	expect.Quiet(r.T, quietTime, func() (sum int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, writes := range c.writes {
			sum += writes
		}
		return sum
	})
	stop()
	for _, link := range links {
		link.Heal()
	}
}

func TestACrashAfterAnyWriteConverges(t *testing.T) {
	r := newRig(t)
	// The last of each group shows that the points reach past the end of its operation.
	const points, removalPoints = 18, 14
	group := func(prefix string) (shoots []shoot) {
		for n := range points {
			shoots = append(shoots, r.enable(fmt.Sprint(prefix, n+1)))
		}
		return shoots
	}
	kept, abandoned := group("kept"), group("abandoned")
	r.crashDuring(func() error { return kept[points-1].Extension().Ready() })
	expect.NoError(t, expect.True(kept[5].Extension().Ready() != nil, "nothing crashed"))
	for _, s := range abandoned {
		s.Delete()
	}
	stop := r.start()
	for n := range points {
		kept[n].AwaitReady("Registered")
		expect.NoError(t, kept[n].hasCurrentTokens())
		abandoned[n].awaitRemoved()
	}

	migrated := abandoned[:removalPoints]
	for _, s := range migrated {
		s.Enable("reconcile", "")
	}
	for _, s := range migrated {
		s.AwaitReady("Registered")
	}
	stop()
	for n := range removalPoints {
		kept[n].Delete()
		migrated[n].Ask("migrate")
	}
	r.crashDuring(func() error {
		return errors.Join(expect.Gone(t, r.Seed.Client, kept[removalPoints-1].ExtensionObject()), migrated[removalPoints-1].Extension().Ready())
	})
	r.start()
	for n, s := range migrated {
		kept[n].awaitRemoved()
		s.AwaitReady("Left this seed")
		expect.NoError(t, s.gone(r.Seed, s.SeedObjects()...))
		expect.NoError(t, expect.True(s.Extension().Finalizers == nil && s.fleetConfig().BearerToken != "" && s.hubConfig().BearerToken != "", "%s did not migrate", s.ID))
	}
}
