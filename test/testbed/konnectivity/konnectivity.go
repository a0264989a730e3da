// Package konnectivity runs the real konnectivity server and agent on loopback, set up as OCM's cluster-proxy does.
package konnectivity

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"time"

	"github.com/openshift/library-go/pkg/crypto"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

const (
	lifetime = 24 * time.Hour
	// The server refuses higher ports.
	highestPort = 49151
)

// Proxy is one server and its certificates.
type Proxy struct {
	// Address is where clients dial.
	Address string
	// Dir holds ca.crt, and a client's tls.crt and tls.key.
	Dir string

	binaries string
	// ports are by the name of the server's flag.
	ports map[string]int
}

// Prepare builds the programs if they are missing, and writes certificates into dir.
func Prepare(ctx context.Context, dir string) (p *Proxy, err error) {
	p = &Proxy{Dir: dir, ports: map[string]int{}}
	if p.binaries, err = controlplane.FindBinaries(ctx, "konnectivity.sh"); err != nil {
		return nil, err
	}
	for _, name := range []string{"server", "agent", "admin", "health"} {
		for p.ports[name] == 0 || p.ports[name] > highestPort {
			if p.ports[name], err = controlplane.FreePort(); err != nil {
				return nil, err
			}
		}
	}
	p.Address = net.JoinHostPort("127.0.0.1", fmt.Sprint(p.ports["server"]))

	ca, err := crypto.MakeSelfSignedCA(p.file("ca.crt"), p.file("ca.key"), "", "cluster-proxy", lifetime)
	if err != nil {
		return nil, err
	}
	_, serverErr := ca.MakeAndWriteServerCert(p.file("server.crt"), p.file("server.key"), sets.New("127.0.0.1"), lifetime)
	_, clientErr := ca.MakeClientCertificate(p.file("tls.crt"), p.file("tls.key"), &user.DefaultInfo{Name: "client"}, lifetime)
	return p, errors.Join(serverErr, clientErr)
}

func (p *Proxy) file(name string) string { return filepath.Join(p.Dir, name) }

// StartServer starts the server, also after it was stopped.
func (p *Proxy) StartServer() (*controlplane.Process, error) {
	command := []string{filepath.Join(p.binaries, "server"), "--mode=grpc", "--proxy-strategies=destHost"}
	for _, side := range []string{"server", "cluster"} {
		command = append(command, "--"+side+"-ca-cert="+p.file("ca.crt"), "--"+side+"-cert="+p.file("server.crt"), "--"+side+"-key="+p.file("server.key"))
	}
	for name, port := range p.ports {
		command = append(command, fmt.Sprintf("--%s-port=%d", name, port), "--"+name+"-bind-address=127.0.0.1")
	}
	return controlplane.StartProcess(p.file("server.log"), nil, command...)
}

// StartAgent starts a cluster's agent. It looks the cluster's name up as a host, so that should be localhost.
func (p *Proxy) StartAgent(cluster string) (*controlplane.Process, error) {
	health, healthErr := controlplane.FreePort()
	admin, adminErr := controlplane.FreePort()
	if err := errors.Join(healthErr, adminErr); err != nil {
		return nil, err
	}
	return controlplane.StartProcess(p.file("agent.log"), nil, filepath.Join(p.binaries, "agent"),
		"--proxy-server-host=127.0.0.1", fmt.Sprint("--proxy-server-port=", p.ports["agent"]), "--agent-identifiers=host="+cluster,
		"--ca-cert="+p.file("ca.crt"), "--agent-cert="+p.file("tls.crt"), "--agent-key="+p.file("tls.key"),
		"--health-server-host=127.0.0.1", fmt.Sprint("--health-server-port=", health),
		"--admin-bind-address=127.0.0.1", fmt.Sprint("--admin-server-port=", admin),
		"--sync-interval=100ms", "--sync-interval-cap=500ms", "--probe-interval=100ms", "--sync-forever")
}
