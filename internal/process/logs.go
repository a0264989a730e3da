package process

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"strconv"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
)

const (
	textLogs = "text"
	jsonLogs = "json"
	// bodyVerbosity is the level from which client-go logs whole objects.
	bodyVerbosity = 8
)

// errLogged makes Main exit with a failure and print nothing more.
var errLogged = errors.New("the error is in the log")

type logFlags struct {
	format    string
	verbosity *pflag.Flag
}

// add takes klog's -v, and none of its other flags.
func (l *logFlags) add(flags *pflag.FlagSet) {
	all := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(all)
	l.verbosity = pflag.PFlagFromGoFlag(all.Lookup("v"))
	l.verbosity.Usage = "log verbosity; 2 adds retries"
	flags.AddFlag(l.verbosity)
	flags.StringVar(&l.format, "log-format", textLogs, "text or json")
}

func (l *logFlags) apply(w io.Writer) error {
	if klog.V(bodyVerbosity).Enabled() {
		return fmt.Errorf("-v would log credentials; give %d or less", bodyVerbosity-1)
	}
	switch l.format {
	case textLogs:
	case jsonLogs:
		verbosity, _ := strconv.Atoi(l.verbosity.Value.String()) // klog has parsed it.
		klog.SetSlogLogger(slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: slog.Level(-verbosity)})))
	default:
		return fmt.Errorf("--log-format %q is not a format; use text or json", l.format)
	}
	return nil
}

// lastWord keeps the error that ends the process from being the one line that is not JSON.
func (l *logFlags) lastWord(err error) error {
	if err == nil || l.format != jsonLogs {
		return err
	}
	klog.Background().Error(err, "Exiting")
	return errLogged
}
