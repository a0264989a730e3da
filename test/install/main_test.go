// Package install tests census install and census uninstall, as the built program on hubs that start without census.
package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/klog/v2"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
)

const (
	image        = " --image example.com/census:v1"
	managerName  = "census-manager"
	inventoryCRD = "clusterinventories.census.open-cluster-management.io"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

// hub is an API server, and the census command pointed at it.
type hub struct {
	*controlplane.Cluster
	t      *testing.T
	binary string
}

// newCluster starts an API server that has no OCM.
func newCluster(t *testing.T) hub {
	plane, err := controlplane.Start(t.Context())
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, plane.Stop()) })
	cluster, err := plane.NewCluster(t.Context(), controlplane.Options{Name: "hub"})
	expect.NoError(t, err)
	binaries := os.Getenv("CENSUS_BIN")
	if binaries == "" {
		binaries = t.TempDir()
		_, err := controlplane.Go(t.Context(), "build", "-trimpath", "-o", binaries+"/", "github.com/cluster-census/census/cmd/census")
		expect.NoError(t, err)
	}
	return hub{Cluster: cluster, t: t, binary: filepath.Join(binaries, "census")}
}

// run runs a command line outside the checkout, and checks its exit code and output.
func (h hub) run(code int, line string, want ...string) (stdout, stderr string) {
	h.t.Helper()
	command := exec.CommandContext(h.t.Context(), h.binary, strings.Fields(line)...)
	var out, errOut bytes.Buffer
	command.Dir, command.Env = h.Dir, []string{"HOME=" + h.Dir, "KUBECONFIG=" + h.Kubeconfig}
	command.Stdout, command.Stderr = &out, &errOut
	err := command.Run()
	output := out.String() + errOut.String()
	ok := command.ProcessState.ExitCode() == code
	for _, part := range want {
		ok = ok && strings.Contains(output, part)
	}
	expect.NoError(h.t, expect.True(ok, "census %s: want exit code %d and %q, got %v and:\n%s", line, code, want, err, output))
	return out.String(), errOut.String()
}

func (h hub) succeeds(line string, want ...string) string {
	h.t.Helper()
	stdout, _ := h.run(0, line, want...)
	return stdout
}

func (h hub) fails(line string, want ...string) string {
	h.t.Helper()
	_, stderr := h.run(1, line, want...)
	expect.NoError(h.t, expect.True(strings.Count(stderr, "\n") == 1, "census %s: want one line, got:\n%s", line, stderr))
	return stderr
}

func (h hub) manager(namespace string) *appsv1.Deployment {
	return expect.Get[appsv1.Deployment](h.t, h.Client, namespace, managerName)
}

func (h hub) crd(name string) *apiextensionsv1.CustomResourceDefinition {
	return expect.Get[apiextensionsv1.CustomResourceDefinition](h.t, h.Client, "", name)
}

func example(t *testing.T, name string) string {
	root, err := controlplane.RepositoryRoot()
	expect.NoError(t, err)
	return filepath.Join(root, "deploy", "examples", name)
}

// onBed returns the command for a bed's hub, which has census from the chart.
func onBed(t *testing.T, bed *testbed.Bed) hub {
	return hub{Cluster: bed.Hub.Cluster, t: t, binary: filepath.Join(bed.Binaries, "census")}
}
