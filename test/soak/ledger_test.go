package soak

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// ledger knows every value that each claim or label has truly had. An entry is made before
// the change that it describes, and no name is used twice, so a watcher needs no clock.
type ledger struct {
	mu      sync.Mutex
	held    map[string]sets.Set[string]
	retired sets.Set[string]
}

func newLedger() *ledger {
	return &ledger{held: map[string]sets.Set[string]{}, retired: sets.New[string]()}
}

func (l *ledger) hold(name string, value any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[name] == nil {
		l.held[name] = sets.New[string]()
	}
	l.held[name].Insert(fmt.Sprint(value))
}

// retire allows a name to go.
func (l *ledger) retire(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retired.Insert(name)
}

// judge returns an error for a change that is false. The empty value is a removal.
func (l *ledger) judge(name, value string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case value == "" && !l.retired.Has(name):
		return fmt.Errorf("%s vanished while it was true", name)
	case value != "" && !l.held[name].Has(value):
		return fmt.Errorf("%s took the value %q, which never held", name, value)
	}
	return nil
}
