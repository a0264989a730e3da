package kube

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
)

// MaxMessageLength bounds a condition's message, in bytes.
const MaxMessageLength = 4096

// Condition is True with the given reason and message, unless there are problems.
func Condition(conditionType, reason, message, failedReason string, problems []string) metav1.Condition {
	if len(problems) > 0 {
		return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: failedReason, Message: joinProblems(problems)}
	}
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

// ObservedCondition is a ClusterInventory's condition on its sources.
func ObservedCondition(problems []string) metav1.Condition {
	return Condition(census.ConditionObserved, "AllSourcesRead", "Every source was read", "SourceUnusable", problems)
}

// ConfiguredCondition is a ClusterInventory's condition on the InventoryConfig of that name, if any.
func ConfiguredCondition(name string, problems []string) metav1.Condition {
	if name == "" {
		return Condition(census.ConditionConfigured, "Defaults", "No InventoryConfig applies", "RuleFailed", problems)
	}
	return Condition(census.ConditionConfigured, "Applied", "The InventoryConfig "+Clip(name)+" is in effect", "RuleFailed", problems)
}

// joinProblems says how many did not fit.
func joinProblems(problems []string) string {
	var message strings.Builder
	for i, problem := range problems {
		if i > 0 {
			if message.Len()+len(problem) > MaxMessageLength {
				return fmt.Sprintf("%s\nand %d more", message.String(), len(problems)-i)
			}
			message.WriteString("\n")
		}
		message.WriteString(Clip(problem))
	}
	return message.String()
}

// Clip cuts text to the length of a condition's message.
func Clip(text string) string {
	if len(text) <= MaxMessageLength {
		return text
	}
	return strings.ToValidUTF8(text[:MaxMessageLength], "") + "..."
}

// IsOffline reports whether the hub has lost touch with a cluster. One that
// says it is unavailable is not offline. For a collected cluster, Connected alone decides.
func IsOffline(conditions []metav1.Condition) bool {
	if connected := meta.FindStatusCondition(conditions, census.ConditionConnected); connected != nil {
		return connected.Status == metav1.ConditionFalse
	}
	return meta.IsStatusConditionPresentAndEqual(conditions, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionUnknown)
}
