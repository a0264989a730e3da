package hubobjects

import (
	"maps"
	"testing"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/cluster-census/census/internal/facts"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

func TestSetLabels(t *testing.T) {
	type values = map[string]string
	type status = clusterinfo.ClusterInfoStatus
	applied := values{appliedPrefix + "cloud": "Other"}
	for name, c := range map[string]struct {
		labels, annotations, claims values
		status                      status
		want                        values
		refused                     int
	}{
		"nothing reported":     {labels: values{"cloud": "auto-detect"}, want: values{"cloud": "auto-detect"}},
		"missing":              {status: status{CloudVendor: "Amazon", KubeVendor: "EKS"}, want: values{"cloud": "Amazon", "vendor": "EKS"}},
		"auto-detect":          {labels: values{"cloud": "auto-detect"}, status: status{CloudVendor: "Amazon"}, want: values{"cloud": "Amazon"}},
		"ours":                 {labels: values{"cloud": "Other"}, annotations: applied, status: status{CloudVendor: "Amazon"}, want: values{"cloud": "Amazon"}},
		"a person's":           {labels: values{"cloud": "Other"}, status: status{CloudVendor: "Amazon"}, want: values{"cloud": "Other"}, refused: 1},
		"a person's, and true": {labels: values{"cloud": "Amazon"}, status: status{CloudVendor: "Amazon"}, want: values{"cloud": "Amazon"}},
		"a person's empty one": {labels: values{"cloud": ""}, status: status{CloudVendor: "Amazon"}, want: values{"cloud": ""}, refused: 1},
		"changed by a person":  {labels: values{"cloud": "Lab"}, annotations: applied, status: status{CloudVendor: "Amazon"}, want: values{"cloud": "Lab"}, refused: 1},
		"invented vendors":     {status: status{CloudVendor: "trusted", KubeVendor: "auto-detect"}, refused: 2},
		"Dedicated":            {status: status{KubeVendor: "OpenShiftDedicated"}, want: values{"vendor": "OpenShift", "managed-by": "platform"}},
		"Dedicated, managed by another": {
			labels: values{"managed-by": "argo"}, status: status{KubeVendor: "OpenShiftDedicated"},
			want: values{"vendor": "OpenShift", "managed-by": "argo"}, refused: 1,
		},
		"an upgrade": {
			labels: values{"openshiftVersion": "4.15.1"}, claims: values{facts.ClaimOpenShiftVersion: "4.16.3"},
			want: values{"openshiftVersion": "4.16.3", "openshiftVersion-major": "4", "openshiftVersion-major-minor": "4.16"},
		},
		"no minor":         {claims: values{facts.ClaimOpenShiftVersion: "3"}, want: values{"openshiftVersion": "3", "openshiftVersion-major": "3"}},
		"MicroShift":       {claims: values{facts.ClaimMicroShiftVersion: "4.17.2"}, status: status{ClusterID: "id"}, want: values{"microshiftVersion": "4.17.2", "clusterID": "id"}},
		"not label values": {claims: values{facts.ClaimOpenShiftVersion: "4.16+x"}, status: status{ClusterID: "a b"}, refused: 2},
		"none is removed":  {labels: values{"clusterID": "id", "openshiftVersion": "4"}, want: values{"clusterID": "id", "openshiftVersion": "4"}},
	} {
		cluster := &clusterv1.ManagedCluster{}
		cluster.Labels, cluster.Annotations = c.labels, maps.Clone(c.annotations)
		for name, value := range c.claims {
			cluster.Status.ClusterClaims = append(cluster.Status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: name, Value: value})
		}
		for range 2 {
			if refused := setLabels(&cluster.ObjectMeta, &c.status, cluster.Status.ClusterClaims); !maps.Equal(cluster.Labels, c.want) || len(refused) != c.refused {
				t.Errorf("%s: got %v and %q", name, cluster.Labels, refused)
			}
		}
	}
}
