package v1beta1

import (
	"encoding/json"
	"testing"
)

func TestResourceListDropsOnlyImpossibleQuantities(t *testing.T) {
	var list ResourceList
	if err := json.Unmarshal([]byte(`{"a":4,"b":"16069000Ki","c":"3920m","d":"1e3","e":"1e-999999999","f":"1..2"}`), &list); err != nil {
		t.Fatal(err)
	}
	const want = `{"a":"4","b":"16069000Ki","c":"3920m","d":"1e3"}`
	if got, _ := json.Marshal(list); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
