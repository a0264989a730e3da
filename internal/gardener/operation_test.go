package gardener

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func after(operation operationType, state operationState) lastOperation {
	return lastOperation{Type: operation, State: state, LastUpdateTime: metav1.Unix(100, 0)}
}

func TestDecide(t *testing.T) {
	created, migrated := after(typeCreate, stateSucceeded), after(typeMigrate, stateSucceeded)
	for name, c := range map[string]struct {
		asked                         string
		last                          lastOperation
		held, deleted, failed, forced bool
		want                          operation
		wantType                      operationType
	}{
		"new":                        {asked: askReconcile, want: doReconcile, wantType: typeCreate},
		"never succeeded":            {last: after(typeCreate, stateError), held: true, want: doReconcile, wantType: typeCreate},
		"created":                    {last: created, held: true, want: doReconcile, wantType: typeReconcile},
		"wait-for-state beats all":   {asked: askWaitForState, held: true, deleted: true, want: doNothing},
		"failed":                     {asked: askReconcile, last: created, held: true, failed: true, want: doRenew},
		"failed and new":             {asked: askReconcile, failed: true, want: doNothing},
		"failed beats migrate":       {asked: askMigrate, held: true, failed: true, want: doNothing},
		"failed beats deletion":      {held: true, deleted: true, failed: true, want: doNothing},
		"failed while migrating":     {last: after(typeMigrate, stateError), held: true, failed: true, want: doNothing},
		"migrate beats deletion":     {asked: askMigrate, held: true, deleted: true, want: doMigrate, wantType: typeMigrate},
		"migrated":                   {asked: askReconcile, last: migrated, want: doNothing},
		"migrated, held and deleted": {last: migrated, held: true, deleted: true, want: doRelease},
		"migrated and restored":      {asked: askRestore, last: migrated, want: doRestore, wantType: typeRestore},
		"deleted":                    {held: true, deleted: true, want: doDelete, wantType: typeDelete},
		"deleted without finalizer":  {deleted: true, want: doNothing},
		"force-deleted":              {held: true, deleted: true, forced: true, want: doForceDelete, wantType: typeDelete},
		"forced but not yet deleted": {last: created, held: true, forced: true, want: doReconcile, wantType: typeReconcile},
		"deletion beats restore":     {asked: askRestore, held: true, deleted: true, want: doDelete, wantType: typeDelete},
		"unfinished migration":       {asked: askReconcile, last: after(typeMigrate, stateError), held: true, want: doMigrate, wantType: typeMigrate},
		"restore beats that":         {asked: askRestore, last: after(typeMigrate, stateError), want: doRestore, wantType: typeRestore},
		"unfinished restoration":     {last: after(typeRestore, stateProcessing), held: true, want: doRestore, wantType: typeRestore},
		"restored":                   {last: after(typeRestore, stateSucceeded), held: true, want: doReconcile, wantType: typeReconcile},
	} {
		e, s := &extension{Status: extensionStatus{LastOperation: c.last}}, &shoot{}
		e.Annotations = map[string]string{annotationOperation: c.asked}
		if c.deleted {
			e.DeletionTimestamp = &metav1.Time{}
		}
		if c.failed {
			s.Status.LastOperation.State = stateFailed
		}
		if c.forced {
			s.Metadata.Annotations.ForceDeletion = "true"
		}
		got := decide(e, s, c.held)
		if gotType := got.typeAfter(c.last); got != c.want || c.wantType != "" && gotType != c.wantType {
			t.Errorf("%s: got %s as %s, want %s as %s", name, got, gotType, c.want, c.wantType)
		}
	}
}

func TestARequestIsAnsweredOnceWhateverTheClocksSay(t *testing.T) {
	now := time.Unix(200, 0)
	for _, asked := range []time.Time{now.Add(-time.Minute), now.Add(time.Second / 2), now.Add(time.Hour)} {
		e := &extension{Status: extensionStatus{LastOperation: after(typeCreate, stateSucceeded)}}
		// The operation annotation went just before a crash.
		e.Annotations = map[string]string{annotationTimestamp: asked.Format(time.RFC3339Nano)}
		if !isNew(e, typeReconcile) {
			t.Errorf("a request at %s is lost", asked)
		}
		e.start(typeReconcile, now)
		new(outcome).report(e, typeReconcile, now, time.Minute)
		if isNew(e, typeReconcile) || e.Status.LastOperation.State != stateSucceeded {
			t.Errorf("a request at %s is not answered by %+v", asked, e.Status.LastOperation)
		}
	}
}
