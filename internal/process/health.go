package process

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/pflag"
)

// Health is the optional port that answers /healthz.
type Health struct {
	address string
}

// AddFlag adds --health-address.
func (h *Health) AddFlag(flags *pflag.FlagSet) {
	flags.StringVar(&h.address, "health-address", "", "serve /healthz on this address, such as :8081 (default off)")
}

// Serve answers until stop is called. It depends on no API server: restarting
// would not bring one back, and would lose the settling timers.
func (h *Health) Serve(ctx context.Context) (stop func(), err error) {
	ok := func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") }
	return Serve(ctx, "--health-address", h.address, "GET /healthz", http.HandlerFunc(ok))
}

// Serve answers one pattern on the address that a flag gave, if any, until stop is called.
func Serve(ctx context.Context, flag, address, pattern string, handler http.Handler) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a free host:port", flag, err)
	}
	mux := http.NewServeMux()
	mux.Handle(pattern, handler)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // It returns when closed.
	return func() { _ = server.Close() }, nil
}
