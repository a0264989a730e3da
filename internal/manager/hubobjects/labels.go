package hubobjects

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/facts"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

const (
	autoDetect = "auto-detect"
	// appliedPrefix starts the annotation that holds the value which census gave a
	// label. A label that differs from it was set by a person.
	appliedPrefix = "census.open-cluster-management.io/applied-"
)

// setLabels writes the cluster's labels from what its spoke reports. It uses
// fixed keys, removes none, and returns why it refused any value.
func setLabels(cluster *metav1.ObjectMeta, status *clusterinfo.ClusterInfoStatus, claims []clusterv1.ManagedClusterClaim) (refused []string) {
	l := labeler{ObjectMeta: cluster}
	if l.accepts("cloud", status.CloudVendor, facts.IsCloudVendor) {
		l.fill("cloud", status.CloudVendor)
	}
	if vendor := status.KubeVendor; vendor == "OpenShiftDedicated" {
		if l.fill("vendor", "OpenShift") {
			l.fill("managed-by", "platform")
		}
	} else if l.accepts("vendor", vendor, facts.IsKubeVendor) {
		l.fill("vendor", vendor)
	}

	l.follow("clusterID", status.ClusterID)
	l.follow("microshiftVersion", claimValue(claims, facts.ClaimMicroShiftVersion))
	if version := claimValue(claims, facts.ClaimOpenShiftVersion); l.follow("openshiftVersion", version) {
		parts := strings.Split(version, ".")
		l.follow("openshiftVersion-major", parts[0])
		if len(parts) > 1 {
			l.follow("openshiftVersion-major-minor", parts[0]+"."+parts[1])
		}
	}
	return l.refused
}

type labeler struct {
	*metav1.ObjectMeta
	refused []string
}

// accepts does not repeat a refused value, which came from the spoke.
func (l *labeler) accepts(key, value string, valid func(string) bool) bool {
	if value != "" && !valid(value) {
		l.refused = append(l.refused, fmt.Sprintf("label %s is not updated: the cluster reports a value that it cannot take", key))
		return false
	}
	return value != ""
}

// follow keeps a label that only restates a fact in step with it.
func (l *labeler) follow(key, value string) bool {
	ok := l.accepts(key, value, func(value string) bool { return len(validation.IsValidLabelValue(value)) == 0 })
	if ok {
		metav1.SetMetaDataLabel(l.ObjectMeta, key, value)
	}
	return ok
}

// fill sets a label that people also set, unless one has, and reports whether it is ours.
func (l *labeler) fill(key, value string) bool {
	current, set := l.Labels[key]
	applied, ours := l.Annotations[appliedPrefix+key]
	if set && current != autoDetect && (!ours || current != applied) {
		delete(l.Annotations, appliedPrefix+key)
		if current != value {
			l.refused = append(l.refused, fmt.Sprintf("label %s was set by someone else, and census sees %s: set it to %s to let census keep it", key, value, autoDetect))
		}
		return false
	}
	metav1.SetMetaDataLabel(l.ObjectMeta, key, value)
	metav1.SetMetaDataAnnotation(l.ObjectMeta, appliedPrefix+key, value)
	return true
}

func claimValue(claims []clusterv1.ManagedClusterClaim, name string) string {
	if i := slices.IndexFunc(claims, func(claim clusterv1.ManagedClusterClaim) bool { return claim.Name == name }); i >= 0 {
		return claims[i].Value
	}
	return ""
}
