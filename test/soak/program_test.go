package soak

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
)

const restartDelay = time.Second

// inPod has a program wait for a server that is away at its start. Every connection still follows a kubeconfig.
var inPod = []string{"KUBERNETES_SERVICE_HOST=127.0.0.1"}

var crashed = regexp.MustCompile(`(WARNING: DATA RACE|panic: |Observed a panic|fatal error: )(.*\n){0,60}`)

// program is one of census's processes. It is started again whenever it ends, as a kubelet would.
type program struct {
	mu      sync.Mutex
	process *controlplane.Process
	// logStart is where this process's part of the log begins.
	logStart int
}

func (f *fleet) startProgram(log string, command ...string) *program {
	p := &program{}
	start := func() (err error) {
		if p.process != nil {
			p.logStart = len(p.process.Log())
		}
		process, err := controlplane.StartProcess(log, inPod, command...)
		if err == nil {
			p.process = process
		}
		return err
	}
	expect.NoError(f.t, start())
	stop := background(func(ctx context.Context) {
		wait.UntilWithContext(ctx, func(context.Context) {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.process.Exited() {
				f.must(start())
			}
		}, restartDelay)
	})
	f.t.Cleanup(func() {
		stop()
		p.process.Stop(0)
		if crash := crashed.FindString(p.process.Log()); crash != "" {
			f.t.Errorf("%s crashed:\n%s", log, crash)
		}
		f.must(os.WriteFile(filepath.Join(f.t.ArtifactDir(), filepath.Base(log)), []byte(p.process.Log()), 0o600))
	})
	return p
}

// signal returns once the process has ended.
func (p *program) signal(signal syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.process.Signal(signal) // It fails only for a process that has ended.
	p.process.ExitCode()
}

func (p *program) leads() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.process.Exited() && strings.Contains(p.process.Log()[p.logStart:], "Successfully acquired lease")
}

// background runs a function until stop, which waits for it.
func background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
