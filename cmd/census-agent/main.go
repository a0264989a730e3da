// Command census-agent publishes what one managed cluster is.
package main

import (
	"os"
	"runtime/debug"

	"github.com/cluster-census/census/internal/process"
)

// gcPercent trades a little CPU for memory: an idle agent allocates next to nothing.
const gcPercent = 40

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	process.Main(newCommand())
}
