package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/standin"
)

func TestBadInputGetsOneLine(t *testing.T) {
	t.Parallel()
	const secret = "s3cr3t-t0k3n"
	dir := t.TempDir()
	expect.NoError(t, controlplane.WriteFiles(dir, map[string][]byte{"garbage": []byte("users: " + secret + "\n\t["), "empty": nil}))
	save := func(name string, config *rest.Config, change func(*rest.Config)) string {
		config = rest.CopyConfig(config)
		change(config)
		expect.NoError(t, controlplane.WriteKubeconfig(filepath.Join(dir, name), name, config))
		return filepath.Join(dir, name)
	}
	port, err := controlplane.FreePort()
	expect.NoError(t, err)
	spoke, err := bed.Plane.NewCluster(t.Context(), controlplane.Options{Name: "plain"})
	expect.NoError(t, err)
	t.Cleanup(spoke.Stop)
	expect.NoError(t, standin.InstallCRDs(t.Context(), spoke, standin.SpokeCRDs))

	files := strings.NewReplacer(
		"HUB", bed.Hub.Kubeconfig, "SPOKE", spoke.Kubeconfig, "DIR", dir,
		"DOWN", save("down", spoke.Config, func(c *rest.Config) { c.Host = fmt.Sprint("https://127.0.0.1:", port) }),
		"EXPIRED", save("expired", bed.Hub.Config, func(c *rest.Config) { c.BearerToken = secret }),
		"UNTRUSTED", save("untrusted", bed.Hub.Config, func(c *rest.Config) { c.CAData = spoke.Config.CAData }),
		"CORRUPT", save("corrupt", bed.Hub.Config, func(c *rest.Config) { c.CAData = []byte("no PEM") }),
		"NOBODY", save("nobody", bed.Hub.User("nobody"), func(*rest.Config) {}),
	)
	run := func(line string, want ...string) {
		t.Helper()
		command := strings.Fields(files.Replace(line))
		command[0] = filepath.Join(bed.Binaries, command[0])
		process, err := controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), []string{"HOME=" + dir}, command...)
		expect.NoError(t, err)
		defer process.Stop(0)
		expect.Eventually(t, func() error { return expect.True(process.Exited(), "%s is still running:\n%s", line, process.Log()) })
		output := process.Log()
		ok := process.ExitCode() == 1 && strings.Count(output, "\n") == 1 && !strings.Contains(output, secret)
		for _, part := range want {
			ok = ok && strings.Contains(output, part)
		}
		if !ok {
			t.Errorf("%s: want one line with %q, got exit code %d and:\n%s", line, want, process.ExitCode(), output)
		}
	}

	run("census manger", "unknown command", "manager")
	run("census manager --nope", "unknown flag: --nope", "census manager --help")
	run("census manager extra", `"extra"`, "--help")
	run("census manager", "no kubeconfig", "--kubeconfig")
	run("census manager --kubeconfig DIR/missing", "does not exist", "give the path")
	run("census manager --kubeconfig DIR/garbage", "cannot be read as a kubeconfig", "kubectl config view")
	run("census manager --kubeconfig DIR/empty", "selects no cluster", "use-context")
	run("census manager --kubeconfig CORRUPT", "unusable", "new kubeconfig")
	run("census manager --kubeconfig DOWN", "connection refused", "check")
	run("census manager --kubeconfig EXPIRED", "rejected", "renew")
	run("census manager --kubeconfig UNTRUSTED", "not trusted", "certificate authority")
	run("census manager --kubeconfig NOBODY", "may not hold a Lease", "--namespace")
	run("census manager --kubeconfig HUB --namespace nowhere", "nowhere does not exist", "--namespace")
	run("census manager --kubeconfig HUB --namespace Not_Valid", "--namespace", "lower-case")
	run("census manager --kubeconfig HUB --self-management-cluster-name x", "add --self-management")
	run("census manager --kubeconfig HUB --self-management --self-management-kubeconfig DIR/missing", "--self-management-kubeconfig", "does not exist")
	run("census manager --kubeconfig HUB --health-address 127.0.0.1:99999", "--health-address", "host:port")
	run("census manager --kubeconfig SPOKE", "does not serve managedclusters", "clusteradm init")

	const agent = "census-agent --cluster-name a "
	run("census-agent", "--cluster-name is missing", "ManagedCluster")
	run(agent, "--hub-kubeconfig is missing", "census-hub-kubeconfig")
	run("census-agent --cluster-name A.b --hub-kubeconfig HUB", "--cluster-name", "lower-case")
	run(agent+"--hub-kubeconfig HUB --settle-time soon", "--settle-time", "--help")
	run(agent+"--hub-kubeconfig DIR/missing", "--hub-kubeconfig", "does not exist")
	run(agent+"--hub-kubeconfig HUB --kubeconfig DOWN", "the managed cluster", "connection refused")
	run(agent+"--hub-kubeconfig HUB --kubeconfig HUB", "does not serve clusterclaims", "clusteradm join")
	run(agent+"--hub-kubeconfig EXPIRED --kubeconfig SPOKE", "the hub", "rejected")
	run(agent+"--hub-kubeconfig UNTRUSTED --kubeconfig SPOKE", "the hub", "not trusted")
	run(agent+"--hub-kubeconfig SPOKE --kubeconfig SPOKE", "does not serve managedclusterinfos", "install the census chart")

	expect.NoError(t, standin.InstallCRDs(t.Context(), spoke, standin.HubCRDs[:2]))
	run("census manager --kubeconfig SPOKE", "managedclusteraddons", "1.2 or later")
	expect.NoError(t, standin.InstallCRDs(t.Context(), spoke, standin.HubCRDs))
	run("census manager --kubeconfig SPOKE", "does not serve managedclusterinfos", "install the census chart")
}
