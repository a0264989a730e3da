package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Go runs the go command in the repository and returns its output.
func Go(ctx context.Context, args ...string) (string, error) {
	return output(exec.CommandContext(ctx, "go", args...))
}

func output(command *exec.Cmd) (string, error) {
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", command, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// RepositoryRoot is the folder that holds go.mod.
var RepositoryRoot = sync.OnceValues(func() (string, error) {
	goMod, err := Go(context.Background(), "env", "GOMOD")
	return filepath.Dir(goMod), err
})

// FindBinaries runs a script of test/tools that fetches or builds programs if they are missing, and returns their folder.
func FindBinaries(ctx context.Context, name string) (string, error) {
	root, err := RepositoryRoot()
	if err != nil {
		return "", err
	}
	// go test runs packages side by side, and one fetch is enough.
	script := filepath.Join(root, "test", "tools", name)
	lock, err := os.Open(script)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	return output(exec.CommandContext(ctx, script))
}
