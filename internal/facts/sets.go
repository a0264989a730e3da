package facts

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// Names of the facts that have several values.
const (
	SetArchitecture = "arch"
	SetGPUModel     = "gpu-model"
	SetRegion       = "region"
	SetZone         = "zone"
)

// SetNames lists them all.
var SetNames = []string{SetArchitecture, SetGPUModel, SetRegion, SetZone}

// MaxSetValues bounds each set, and so the labels of a ManagedCluster.
const MaxSetValues = 16

// SetLabel returns the key of the ManagedCluster's label for one value of a set.
func SetLabel(set, value string) string {
	name := set + "." + value
	if len(name) > maxNameLength {
		// The hash keeps long values apart.
		hash := fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(value)))
		name = name[:maxNameLength-len(hash)] + hash
	}
	return census.SchemeGroupVersion.Group + "/" + name
}

// FindSet returns the set of that name, or nil.
func FindSet(all []census.ValueSet, name string) *census.ValueSet {
	if i := slices.IndexFunc(all, func(set census.ValueSet) bool { return set.Name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

// observeSet returns a set's values, and whether there can be no others.
func observeSet(name string, s *Snapshot, region string) (values sets.Set[string], complete bool) {
	raw, complete := sets.New[string](), s.Nodes.Err == nil
	switch name {
	case SetRegion:
		raw.Insert(strings.Split(region, ",")...)
		complete = region != "" || (complete && s.Infrastructure.Err == nil)
	case SetGPUModel:
		raw.Insert(slices.Collect(maps.Keys(usableGPUs(s).models))...)
		complete = complete && s.Slices.Err == nil
	default:
		for _, n := range s.Nodes.Value {
			if !n.Virtual && name == SetZone {
				raw.Insert(n.Zone())
			} else if !n.Virtual {
				raw.Insert(n.Architecture)
			}
		}
	}
	values = sets.New[string]()
	for value := range raw {
		values.Insert(labelValue(value))
	}
	return values.Delete(""), complete
}

// AddSets settles the facts that have several values. Regions follow their claim, which must have been settled.
func (out *Settled) AddSets(published Published, s *Snapshot, now time.Time, settleTime time.Duration) {
	for _, name := range SetNames {
		observed, complete := observeSet(name, s, out.Values[ClaimRegion])
		set := census.ValueSet{Name: name}
		old := FindSet(published.Sets, name)
		if old == nil && !complete && observed.Len() == 0 {
			continue
		}
		// A published value keeps its place, so that a new one never pushes it out.
		for _, value := range ptr.Deref(old, set).Values {
			if observed.Has(value) || !complete || (name != SetRegion && out.lingers(name+"/"+value, published, now, settleTime)) {
				set.Values = append(set.Values, value)
			}
			observed.Delete(value)
		}
		set.Values, set.Omitted = first(append(set.Values, sets.List(observed)...), MaxSetValues)
		slices.Sort(set.Values)
		out.Sets = append(out.Sets, set)
	}
}

// lingers reports whether something that is missing has been so for less than the settling time.
func (out *Settled) lingers(key string, published Published, now time.Time, settleTime time.Duration) bool {
	change, ok := published.Waiting[key]
	if !ok {
		change.Since = now
	}
	due := change.Since.Add(settleTime)
	if now.Before(due) {
		out.Waiting[key] = change
		out.Expect(due)
	}
	return now.Before(due)
}
