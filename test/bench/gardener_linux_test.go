package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/controlplane"
	"github.com/cluster-census/census/test/testbed/expect"
	"github.com/cluster-census/census/test/testbed/garden"
)

// BenchmarkGardenerExtension starts the chart's extension on a seed with 500 Extensions that wait for it. It runs once.
func BenchmarkGardenerExtension(b *testing.B) {
	const extensions, limit, idle = 500, time.Minute, 40 * time.Second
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
				if request.IsWrite() && !strings.HasSuffix(request.Resource, "leases") {
					count++
				}
			}
		}
		return count
	}

	start := time.Now()
	pod := installation.Deploy(bed.Binaries, 1)[0]
	for _, shoot := range shoots {
		shoot.AwaitReady("Registered with the hub and Fleet")
	}
	took := time.Since(start)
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
	b.ReportMetric(float64(status.VmHWM)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(converged)/extensions, "writes/shoot")
	if late := writes() - converged; took > limit || late > 0 || converged == 0 {
		b.Errorf("converged in %s with %d writes, and then wrote %d times; the limits are %s and none", took, converged, late, limit)
	}
}
