package gardener

// operation is what an Extension calls for.
type operation string

const (
	doNothing operation = "nothing"
	// doRenew passes on new tokens and nothing else.
	doRenew       operation = "renew"
	doReconcile   operation = "reconcile"
	doRestore     operation = "restore"
	doMigrate     operation = "migrate"
	doDelete      operation = "delete"
	doForceDelete operation = "force-delete"
	// doRelease drops the finalizers after a migration that was cut short at its last step.
	doRelease operation = "release"
)

// decide is Gardener's table of operations. The first row that matches applies.
func decide(e *extension, s *shoot, hasFinalizer bool) operation {
	last := e.Status.LastOperation
	finished := last.State == stateSucceeded
	migrated := last.Type == typeMigrate && finished && e.asked() != askRestore
	deleted := e.DeletionTimestamp != nil
	switch {
	case e.asked() == askWaitForState:
		return doNothing
	case s.failed():
		// A Shoot can stay failed for days and still serve, but its tokens last hours.
		if hasFinalizer && !deleted && last.Type != typeMigrate && e.asked() != askMigrate {
			return doRenew
		}
		return doNothing
	case e.asked() == askMigrate:
		return doMigrate
	case migrated && hasFinalizer:
		return doRelease
	case migrated, deleted && !hasFinalizer:
		return doNothing
	case deleted && s.forceDeleted():
		return doForceDelete
	case deleted:
		return doDelete
	case e.asked() == askRestore, last.Type == typeRestore && !finished:
		return doRestore
	case last.Type == typeMigrate:
		return doMigrate
	}
	return doReconcile
}

// typeAfter is the operation's name in a status.
func (o operation) typeAfter(last lastOperation) operationType {
	switch {
	case o == doMigrate:
		return typeMigrate
	case o == doRestore:
		return typeRestore
	case o == doDelete, o == doForceDelete:
		return typeDelete
	case last.Type == "", last.Type == typeCreate && last.State != stateSucceeded:
		return typeCreate
	}
	return typeReconcile
}

// isNew tells a request that the status has not answered from a retry or a check for drift.
// The timestamp shows a request whose annotation was removed just before a crash.
func isNew(e *extension, wanted operationType) bool {
	last := e.Status.LastOperation
	changed := e.Generation != e.Status.ObservedGeneration
	switch {
	case e.asked() == askReconcile, e.askedAt().After(last.LastUpdateTime.Time):
		return true
	case last.State == stateSucceeded:
		return wanted != typeReconcile || changed
	case last.State == stateProcessing:
		return wanted != last.Type
	}
	return wanted != last.Type || changed
}
