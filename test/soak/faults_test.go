package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/cluster-census/census/test/testbed/fixture"
)

// fault is one occurrence, with all the chance that it needs.
type fault struct {
	*fleet
	kind   string
	random *rand.Rand
	spoke  *spoke
	length time.Duration
}

type kind struct {
	name string
	// rarity is how many passes through the kinds there are for each occurrence.
	rarity int
	run    func(fault)
}

var kinds = []kind{
	{"429 with Retry-After", 1, func(f fault) { f.answerWith(refuse(http.StatusTooManyRequests)) }},
	{"500", 1, func(f fault) { f.answerWith(refuse(http.StatusInternalServerError)) }},
	{"403", 1, func(f fault) { f.answerWith(refuse(http.StatusForbidden)) }},
	{"hang", 1, fault.hang},
	{"reply lost", 1, func(f fault) { f.follow(rule{isWrite, loseReply}, f.someRelays()...) }},
	{"watches dropped", 1, fault.dropWatches},
	{"410 Gone", 1, func(f fault) { f.follow(rule{isWatch, expire}, f.someRelays()...) }},
	{"partial discovery", 1, fault.hideAPIs},
	{"spoke down", 2, fault.spokeDown},
	{"hub down", 3, fault.hubDown},
	{"agent killed", 2, func(f fault) { f.spoke.agent.signal(syscall.SIGKILL) }},
	{"leader killed", 8, func(f fault) { f.signalLeader(syscall.SIGKILL) }},
	{"leader steps down", 3, func(f fault) { f.signalLeader(syscall.SIGTERM) }},
	{"certificate rotated", 3, func(f fault) { f.spoke.certificate.wanted.Store(true) }},
	{"hub restored", 20, fault.restore},
	{"hub CRD deleted", 8, fault.deleteHubCRD},
	{"claim CRD deleted", 8, fault.deleteClaimCRD},
	{"claim edited or deleted", 1, fault.tamperWithClaim},
	{"label removed", 1, fault.tamperWithLabel},
	{"hub object edited", 1, fault.editHubObject},
	{"hub object deleted", 2, fault.deleteHubObject},
}

// longKinds last for minutes, beside the others.
var longKinds = []kind{
	{name: "hub down for minutes", run: fault.hubDown},
	{name: "spoke down for minutes", run: fault.spokeDown},
	{name: "managers' writes refused for minutes", run: func(f fault) {
		f.follow(rule{isWrite, refuse(http.StatusInternalServerError)}, f.managerRelays...)
	}},
}

func (f fault) note(target any) { f.journal.Printf("%s: %v, for %s", f.kind, target, f.length) }

// last is the one place where the suite sleeps: a fault takes as long as it takes.
func (f fault) last() {
	select {
	case <-time.After(f.length):
	case <-f.ctx.Done():
	}
}

func (f fault) someRelays() []*relay {
	return pick(f.random, f.managerRelays, []*relay{f.spoke.toHub}, []*relay{f.spoke.toSpoke}, []*relay{f.spoke.toSpoke})
}

func (f fault) someRequests() func(*http.Request) bool {
	return pick(f.random, everything, everything, isRead, isWrite, isWrite, about("/nodes"), about("cluster"), about("openshift"), about("/configmaps"))
}

func (f fault) follow(rule rule, relays ...*relay) {
	for _, relay := range relays {
		f.note(relay.name)
		defer relay.apply(rule)()
	}
	f.last()
}

func (f fault) answerWith(answer answer) { f.follow(rule{f.someRequests(), answer}, f.someRelays()...) }

func (f fault) hang() {
	over := make(chan struct{})
	defer close(over)
	f.answerWith(hang(over))
}

func (f fault) dropWatches() {
	for _, relay := range f.someRelays() {
		f.note(relay.name)
		relay.dropWatches(everything)
	}
}

// hideAPIs also has the agent of an OpenShift ask again: by a restart, or by an event on a CRD.
func (f fault) hideAPIs() {
	s := f.spokes[0]
	f.note(s.Name)
	defer s.toSpoke.apply(rule{isDiscovery, hideGroups})()
	if f.random.IntN(4) == 0 {
		s.agent.signal(syscall.SIGKILL)
	}
	f.must(s.Client.Patch(f.ctx, fixture.CRD("config.openshift.io", "ClusterVersion"),
		mergePatch(fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, tamperMark, f.random.Int()))))
	f.last()
}

func (f fault) takeDown(relays ...*relay) {
	for _, relay := range relays {
		f.note(relay.name)
		defer relay.takeDown()()
	}
	f.last()
}

func (f fault) hubDown()   { f.takeDown(f.hubRelays()...) }
func (f fault) spokeDown() { f.takeDown(f.spoke.toSpoke) }

// signalLeader takes the first manager while neither leads.
func (f fault) signalLeader(signal syscall.Signal) {
	leader := max(0, slices.IndexFunc(f.managers, (*program).leads))
	f.note(fmt.Sprint("manager-", leader))
	f.managers[leader].signal(signal)
}

func (f fault) restore() {
	f.hubCRDs.Lock()
	defer f.hubCRDs.Unlock()
	f.note("the backup")
	if f.must(f.Plane.BackUp()) {
		f.last()
		f.note("the restore")
		f.restoreHub()
	}
}
