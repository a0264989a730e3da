package controlplane

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

func (p *Plane) data() string   { return filepath.Join(p.Dir, "etcd") }
func (p *Plane) backup() string { return filepath.Join(p.Dir, "etcd-backup") }

// BackUp copies etcd's data, in place of any earlier copy.
func (p *Plane) BackUp() error {
	if err := p.etcd.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(p.backup()), os.CopyFS(p.backup(), os.DirFS(p.data())), p.etcd.Signal(syscall.SIGCONT))
}

// Restore takes a cluster that has the plane to itself back to the last BackUp, and uses that up.
// Resource versions go back too, as they do unless an administrator thinks of bumping them.
func (c *Cluster) Restore(ctx context.Context) (err error) {
	p := c.plane
	c.Stop()
	c.controllers = nil
	p.etcd.Stop(0)
	if err := errors.Join(os.RemoveAll(p.data()), os.Rename(p.backup(), p.data())); err != nil {
		return err
	}
	if p.etcd, err = StartProcess(p.etcd.logPath, nil, p.etcd.command.Args...); err != nil {
		return err
	}
	if err := c.StartAPIServer(ctx, ""); err != nil {
		return err
	}
	return c.StartControllers()
}
