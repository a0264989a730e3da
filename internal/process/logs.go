package process

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strconv"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
)

const (
	textLogs = "text"
	jsonLogs = "json"
	// bodyVerbosity is the level from which client-go logs whole objects.
	bodyVerbosity    = 8
	chatterVerbosity = 4
)

// errLogged makes Main exit with a failure and print nothing more.
var errLogged = errors.New("the error is in the log")

type logFlags struct {
	format    string
	verbosity *pflag.Flag
	klog      *flag.FlagSet
}

// add takes klog's -v, and none of its other flags.
func (l *logFlags) add(flags *pflag.FlagSet) {
	l.klog = flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(l.klog)
	l.verbosity = pflag.PFlagFromGoFlag(l.klog.Lookup("v"))
	l.verbosity.Usage = "log verbosity; 2 adds retries"
	flags.AddFlag(l.verbosity)
	flags.StringVar(&l.format, "log-format", textLogs, "text or json")
}

func (l *logFlags) apply(w io.Writer) error {
	if klog.V(bodyVerbosity).Enabled() {
		return fmt.Errorf("-v would log credentials; give %d or less", bodyVerbosity-1)
	}
	if !klog.V(chatterVerbosity).Enabled() {
		w = withoutChatter{w}
	}
	switch l.format {
	case textLogs:
		klog.SetOutput(w)
		return errors.Join(l.klog.Set("logtostderr", "false"), l.klog.Set("one_output", "true"), l.klog.Set("stderrthreshold", "FATAL"))
	case jsonLogs:
		verbosity, _ := strconv.Atoi(l.verbosity.Value.String()) // klog has parsed it.
		klog.SetSlogLogger(slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: slog.Level(-verbosity)})))
	default:
		return fmt.Errorf("--log-format %q is not a format; use text or json", l.format)
	}
	return nil
}

// chatter is what library-go logs, at no level, as each controller starts and stops: twenty lines for each collected cluster.
var chatter = regexp.MustCompile(`^(I[^\]]* base_controller\.go:|\{"time":"[^"]*","level":"INFO","msg":"` +
	`(Waiting for caches to sync for|Caches are synced for|Starting #\d+ worker of|Shutting down [^"]* \.\.\.|All \S+ workers have been terminated))`)

// withoutChatter is given one entry at a time.
type withoutChatter struct{ io.Writer }

func (w withoutChatter) Write(entry []byte) (int, error) {
	if chatter.Match(entry) {
		return len(entry), nil
	}
	return w.Writer.Write(entry)
}

// lastWord keeps the error that ends the process from being the one line that is not JSON.
func (l *logFlags) lastWord(err error) error {
	if err == nil || l.format != jsonLogs {
		return err
	}
	klog.Background().Error(err, "Exiting")
	return errLogged
}
