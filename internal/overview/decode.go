package overview

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	census "github.com/cluster-census/census/pkg/apis/census/v1alpha1"
	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// decode is several times faster than encoding/json, which it falls back on for
// the API types' lenient reading of a status that does not decode.
func decode[T any](text []byte) (*T, error) {
	object := new(T)
	if jsonv2.Unmarshal(text, object, unmarshalers) == nil {
		return object, nil
	}
	object = new(T)
	return object, json.Unmarshal(text, object)
}

// These lack the lenient UnmarshalJSON of the types that they copy.
type (
	inventoryStatus census.ClusterInventoryStatus
	infoStatus      clusterinfo.ClusterInfoStatus
)

var unmarshalers = jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
	jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, s *census.ClusterInventoryStatus) error {
		return jsonv2.UnmarshalDecode(d, (*inventoryStatus)(s))
	}),
	jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, s *clusterinfo.ClusterInfoStatus) error {
		return jsonv2.UnmarshalDecode(d, (*infoStatus)(s))
	}),
	jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *[]metav1.ManagedFieldsEntry) error { return d.SkipValue() }),
	// OCM's schemas let a spoke write quantities that take minutes to parse, and times that Go refuses.
	jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *clusterv1.ResourceList) error { return d.SkipValue() }),
	jsonv2.UnmarshalFromFunc(func(d *jsontext.Decoder, t *metav1.Time) error {
		text, err := d.ReadValue()
		if err == nil && t.UnmarshalJSON(text) != nil {
			*t = metav1.Time{}
		}
		return err
	}),
))
