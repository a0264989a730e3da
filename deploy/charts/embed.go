// Package charts carries the Helm chart into the census binary.
package charts

import "embed"

// Files holds the folder census.
//
//go:embed all:census
var Files embed.FS
