package facts

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// stepsPerSettleTime bounds how often a count that keeps falling is published.
const stepsPerSettleTime = 10

// Step is a value that a count has fallen from.
type Step struct {
	Value int64
	// Left is when it fell, and Last when it fell from the last of the values that were merged into this one.
	Left, Last time.Time
}

// Count reads a claim's number. What is no number counts as less than any.
func Count(value string) int64 {
	count, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return math.MinInt64
	}
	return count
}

// settleCount returns the highest value of the last settling time. A timer on the
// value itself would never end while an autoscaler keeps changing it.
func (out *Settled) settleCount(name string, published Published, observed string, now time.Time, settleTime time.Duration) string {
	current, change := Count(observed), published.Waiting[name]
	if change.Steps == nil || published.Values[name] == "" {
		change = Change{Level: Count(published.Values[name])}
	}
	steps := slices.Clone(change.Steps)
	switch last := len(steps) - 1; {
	case current >= change.Level:
	case last >= 0 && now.Sub(steps[last].Left) < settleTime/stepsPerSettleTime:
		steps[last].Last = now
	default:
		steps = append(steps, Step{Value: change.Level, Left: now, Last: now})
	}
	steps = slices.DeleteFunc(steps, func(step Step) bool { return step.Value <= current || !now.Before(step.Last.Add(settleTime)) })
	if len(steps) == 0 {
		return observed
	}
	out.Waiting[name] = Change{Steps: steps, Level: current}
	out.Expect(steps[0].Last.Add(settleTime))
	return strconv.FormatInt(steps[0].Value, 10)
}
