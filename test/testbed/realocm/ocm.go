// Package realocm runs Open Cluster Management's own programs in place of the stand-in.
package realocm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// OCM is a build of upstream's programs and the source that it came from.
type OCM struct {
	bin, src string
}

// FromEnv returns nil unless OCM_BIN or OCM_SRC is set.
func FromEnv() (*OCM, error) {
	o := &OCM{bin: os.Getenv("OCM_BIN"), src: os.Getenv("OCM_SRC")}
	if o.bin == "" && o.src == "" {
		return nil, nil
	}
	for _, program := range []string{"registration", "work", "addon", "placement", "clusteradm"} {
		if _, err := os.Stat(filepath.Join(o.bin, program)); err != nil {
			return nil, fmt.Errorf("OCM_BIN must be a folder that holds %s: %w", program, err)
		}
	}
	if _, err := os.Stat(filepath.Join(o.src, "manifests", "cluster-manager")); err != nil {
		return nil, fmt.Errorf("OCM_SRC must be a checkout of open-cluster-management-io/ocm: %w", err)
	}
	return o, onlyLoopback()
}

// onlyLoopback refuses a machine with other addresses: OCM's webhooks listen on all, and have no flag for it.
func onlyLoopback() error {
	addresses, err := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && !network.IP.IsLoopback() {
			return errors.New("OCM's webhooks would listen on every address; run the tests in a network namespace, as make test-ocm does")
		}
	}
	return err
}

// Clusteradm runs clusteradm against the hub and returns what it printed.
func (o *OCM) Clusteradm(ctx context.Context, hub *controlplane.Cluster, args ...string) (string, error) {
	command := exec.CommandContext(ctx, filepath.Join(o.bin, "clusteradm"), args...)
	command.Env = []string{"KUBECONFIG=" + hub.Kubeconfig, "HOME=" + hub.Dir}
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("clusteradm %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// Programs are some of OCM's processes.
type Programs struct {
	ocm       *OCM
	processes []*controlplane.Process
}

// run starts a program. Its log goes in the cluster's folder.
func (p *Programs) run(cluster *controlplane.Cluster, kubeconfig, program string, args ...string) error {
	process, err := controlplane.StartProcess(filepath.Join(cluster.Dir, program+"-"+args[0]+".log"),
		[]string{"KUBECONFIG=" + kubeconfig, "TMPDIR=" + cluster.Dir}, append([]string{filepath.Join(p.ocm.bin, program)}, args...)...)
	if err == nil {
		p.processes = append(p.processes, process)
	}
	return err
}

// runController adds the flags that all of OCM's controllers share.
func (p *Programs) runController(cluster *controlplane.Cluster, kubeconfig, namespace, program string, args ...string) error {
	port, err := controlplane.FreePort()
	if err != nil {
		return err
	}
	return p.run(cluster, kubeconfig, program, append(args,
		"--kubeconfig="+kubeconfig, "--namespace="+namespace, "--disable-leader-election", fmt.Sprint("--listen=127.0.0.1:", port))...)
}

// Err tells of the programs that have ended.
func (p *Programs) Err() error {
	var errs []error
	for _, process := range p.processes {
		if process.Exited() {
			errs = append(errs, fmt.Errorf("a program of OCM exited with %d:\n%s", process.ExitCode(), process.LogTail()))
		}
	}
	return errors.Join(errs...)
}

// Stop ends the programs.
func (p *Programs) Stop() {
	for _, process := range p.processes {
		process.Stop(0)
	}
}

// kubeconfigFor saves a service account's credentials, so that each program has upstream's rights only.
func kubeconfigFor(ctx context.Context, cluster *controlplane.Cluster, namespace, account string) (string, error) {
	config, err := cluster.ServiceAccount(ctx, namespace, account)
	if err != nil {
		return "", fmt.Errorf("service account %s: %w", account, err)
	}
	file, err := os.CreateTemp(cluster.Dir, account+"-*.kubeconfig")
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(file.Close(), controlplane.WriteKubeconfig(file.Name(), cluster.Name, config))
}
