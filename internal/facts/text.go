package facts

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	maxNameLength    = validation.LabelValueMaxLength
	maxVersionLength = 128
)

// clip cuts text that the API server does not bound to what the inventory's schema takes.
func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// labelValue makes text a valid label value, the way GPU feature discovery spells models.
func labelValue(text string) string {
	return strings.Trim(clip(strings.Trim(notInLabel.ReplaceAllString(text, "-"), "-_."), maxNameLength), "-_.")
}
