package bench

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/garden"
)

// bedCPU sums the seconds that this process and its children have used.
func bedCPU(b *testing.B) (seconds float64) {
	all, err := procfs.AllProcs()
	expect.NoError(b, err)
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && (stat.PID == os.Getpid() || stat.PPID == os.Getpid()) {
			seconds += stat.CPUTime()
		}
	}
	return seconds
}

// BenchmarkGardenerExtension starts the chart's extension on a seed with 500 Extensions that wait for it. It runs once.
func BenchmarkGardenerExtension(b *testing.B) {
	const extensions, limit, idle = 500, time.Minute, 40 * time.Second
	klog.SetLogger(logr.Discard())
	// The manager's work for 500 new clusters is not the extension's, and would share its cores.
	bed := testbed.StartForTest(b, "replicas=0")
	landscape, err := garden.Start(b.Context(), bed.Plane, bed.Hub.Cluster)
	expect.NoError(b, err)
	installation := landscape.Install(b, "census")
	var shoots []*garden.Shoot
	for i := range extensions {
		shoots = append(shoots, installation.NewShoot(fmt.Sprint("p", i/10), fmt.Sprint("s", i%10)).Enable("reconcile", ""))
	}
	writes := func() (count int) {
		for _, server := range []*controlplane.Cluster{landscape.Seed, landscape.Fleet, landscape.Hub} {
			requests, err := server.Requests("census-gardener-extension")
			expect.NoError(b, err)
			for _, request := range requests {
				if request.IsWrite() && request.Resource != "leases" {
					count++
				}
			}
		}
		return count
	}

	start, cpuBefore := time.Now(), bedCPU(b)
	pod := installation.Deploy(bed.Binaries, 1)[0]
	registered := func(e garden.Extension) bool {
		return e.Ready() == nil && e.Status.LastOperation.Description == "Registered with the hub and Fleet"
	}
	// A busy machine should still give figures, so this waits far longer than the limit.
	expect.NoError(b, wait.PollUntilContextTimeout(b.Context(), 200*time.Millisecond, 10*limit, true, func(context.Context) (bool, error) {
		for len(shoots) > 0 && registered(shoots[0].Extension()) {
			shoots = shoots[1:]
		}
		return len(shoots) == 0, nil
	}))
	took, cpu := time.Since(start), bedCPU(b)-cpuBefore
	process, err := procfs.NewProc(pod.PID())
	expect.NoError(b, err)
	stat, err := process.Stat()
	expect.NoError(b, err)
	status, err := process.NewStatus()
	expect.NoError(b, err)

	expect.Quiet(b, 2*time.Second, writes)
	converged := writes()
	expect.Throughout(b, idle, func() error { return expect.True(!pod.Exited(), "the extension ended: %s", pod.LogTail()) })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), "converge-s")
	b.ReportMetric(stat.CPUTime(), "cpu-s")
	b.ReportMetric(cpu, "bed-cpu-s")
	b.ReportMetric(float64(status.VmHWM)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(converged)/extensions, "writes/shoot")
	if late := writes() - converged; took > limit || late > 0 || converged == 0 {
		b.Errorf("converged in %s (%.0f s of CPU, %.1f s and %d MiB the extension's) with %d writes, and then wrote %d times; the limits are %s and none",
			took, cpu, stat.CPUTime(), status.VmHWM>>20, converged, late, limit)
	}
}
