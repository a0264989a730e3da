package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/cluster-census/census/internal/overview"
	"github.com/cluster-census/census/internal/terminal"
)

const (
	// defaultHubTimeout stands in for kubectl's default, which is to wait for ever.
	defaultHubTimeout = 30 * time.Second
	// progressDelay keeps a quick answer free of progress.
	progressDelay = 500 * time.Millisecond
)

// hubFlags are kubectl's flags, for the commands that read a fleet from its hub.
type hubFlags struct {
	kubeconfigFlags
}

func (h *hubFlags) add(flags *pflag.FlagSet) {
	h.addWithTimeout(flags, defaultHubTimeout)
}

func (h *hubFlags) connect() (*overview.Hub, error) {
	config, err := h.chosen("pass the hub's with --kubeconfig or --context")
	if err != nil {
		return nil, err
	}
	namespace, _, _ := h.ToRawKubeConfigLoader().Namespace() // chosen has reported what could fail.
	return overview.NewHub(config, namespace)
}

// load reads clusters, and shows progress on the command's standard error.
func (h *hubFlags) load(command *cobra.Command, query overview.Query) (*overview.Hub, *overview.Fleet, error) {
	hub, err := h.connect()
	if err != nil {
		return nil, nil, err
	}
	var finish func()
	query.Progress, finish = newLoadProgress(command.ErrOrStderr())
	defer finish()
	fleet, err := hub.Load(command.Context(), query)
	return hub, fleet, err
}

// forPeople is the RunE of a command that reports each failure itself, and whose errors may quote a cluster.
func forPeople(run func(command *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		// client-go logs what servers say.
		klog.SetLogger(logr.Discard())
		if err := run(command, args); err != nil {
			return errors.New(terminal.Escape(err.Error()))
		}
		return nil
	}
}

// newLoadProgress counts on one line of a terminal, which finish wipes. Elsewhere it writes a line every few seconds.
func newLoadProgress(w io.Writer) (progress func(done, total int), finish func()) {
	format, interval, wipe := "Read %s clusters\n", 2*time.Second, ""
	next := time.Now().Add(interval)
	if terminal.IsTerminal(w) {
		format, interval, next = "\rRead %s clusters", 100*time.Millisecond, time.Now().Add(progressDelay)
	}
	return func(done, total int) {
		if time.Now().Before(next) {
			return
		}
		next = time.Now().Add(interval)
		count := fmt.Sprint(done)
		if total >= done {
			count = fmt.Sprintf("%d of %d", done, total)
		}
		if width, _ := fmt.Fprintf(w, format, count); terminal.IsTerminal(w) {
			wipe = fmt.Sprintf("\r%*s\r", width, "")
		}
	}, func() { _, _ = io.WriteString(w, wipe) }
}
