package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// After warmUp, a request that keeps failing may come maxLateTries times more in the rest of refusalTime.
	refusalTime  = 8 * time.Second
	warmUp       = 3 * time.Second
	maxLateTries = 4
	minJitter    = 50 * time.Millisecond
)

// tries holds the times at which each request came.
type tries struct {
	mu    sync.Mutex
	times map[string][]time.Time
}

// refuse answers with the code, and notes the request.
func (t *tries) refuse(code int) answer {
	t.times = map[string][]time.Time{}
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		query := r.URL.Query()
		request := fmt.Sprint(r.Method, " ", r.URL.Path, " ", query["fieldSelector"], query["watch"], query["sendInitialEvents"])
		t.mu.Lock()
		t.times[request] = append(t.times[request], time.Now())
		t.mu.Unlock()
		refuse(code)(w, r, next)
	}
}

// checkBackoff makes a single change on two spokes while requests fail, so that all that follows is retries.
func (f *fleet) checkBackoff(random *rand.Rand) {
	var reads, throttled, agentWrites, claimWrites, managerWrites tries
	reader, writer := f.spokes[0], f.spokes[1]
	refuseManagers := rule{isWrite, managerWrites.refuse(http.StatusInternalServerError)}
	lifts := []func(){
		reader.toSpoke.apply(rule{isRead, reads.refuse(http.StatusInternalServerError)}),
		reader.toHub.apply(rule{isRead, throttled.refuse(http.StatusTooManyRequests)}),
		writer.toHub.apply(rule{isWrite, agentWrites.refuse(http.StatusForbidden)}),
		writer.toSpoke.apply(rule{isWrite, claimWrites.refuse(http.StatusInternalServerError)}),
		f.managerRelays[0].apply(refuseManagers), f.managerRelays[1].apply(refuseManagers),
	}
	writer.change(random, writer.addNode)
	reader.change(random, reader.relabel)
	fault{fleet: f, length: refusalTime}.last()
	for _, lift := range lifts {
		lift()
	}

	for what, all := range map[string]*tries{
		"read": &reads, "throttled read": &throttled, "status write": &agentWrites, "claim write": &claimWrites, "manager's write": &managerWrites,
	} {
		all.mu.Lock()
		defer all.mu.Unlock()
		retried := false
		for request, times := range all.times {
			retried = retried || len(times) > 1
			late := slices.DeleteFunc(slices.Clone(times), func(at time.Time) bool { return at.Sub(times[0]) < warmUp })
			if len(late) > maxLateTries {
				f.t.Errorf("the %s %s does not back off: the pauses were %v", what, request, pauses(times))
			}
		}
		if !retried {
			f.t.Errorf("no %s was tried again", what)
		}
	}
	for request, times := range throttled.times {
		if len(times) > 1 && slices.Min(pauses(times)) < retryAfter {
			f.t.Errorf("%s did not wait for Retry-After: the pauses were %v", request, pauses(times))
		}
	}
	// These watches all broke at one instant, and without jitter would stay in step.
	var second []time.Duration
	for _, times := range reads.times {
		if len(times) > 2 {
			second = append(second, pauses(times)[1])
		}
	}
	if len(second) == 0 || slices.Max(second)-slices.Min(second) < minJitter {
		f.t.Errorf("retries have no jitter: the second pauses were %v", second)
	}
}

func pauses(times []time.Time) (all []time.Duration) {
	for i := 1; i < len(times); i++ {
		all = append(all, times[i].Sub(times[i-1]))
	}
	return all
}
