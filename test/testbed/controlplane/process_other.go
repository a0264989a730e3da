//go:build !linux

package controlplane

import "syscall"

// childAttributes leave a child in the parent's group, so that Ctrl-C ends it
// even if the parent cannot.
func childAttributes() *syscall.SysProcAttr { return nil }
