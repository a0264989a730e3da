package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// maxItemChanges is where sending a list whole becomes cheaper for the API server.
const maxItemChanges = 100

// PatchItems is Patch for an object with long lists: it sends only the items that changed.
func PatchItems[T metav1.Object](ctx context.Context, client Patcher[T], old, updated T, subresources ...string) (T, error) {
	if equality.Semantic.DeepEqual(old, updated) {
		return old, nil
	}
	patch, err := jsonPatch(old, updated)
	if err != nil || patch == nil {
		return old, err
	}
	stored, err := send(ctx, client, old, types.JSONPatchType, patch, subresources)
	if apierrors.IsInvalid(err) {
		// The stored object holds more or less than Go's types show, or it has moved on.
		return Patch(ctx, client, old, updated, subresources...)
	}
	return stored, err
}

type operation struct {
	Op    string         `json:"op"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitempty"`
}

func jsonPatch(old, updated metav1.Object) ([]byte, error) {
	before, after, err := encodeBoth(old, updated)
	if err != nil {
		return nil, err
	}
	operations := diff("", before, after)
	if len(operations) == 0 {
		return nil, nil
	}
	// Unlike a test of it, this makes a stale patch fail as a conflict.
	return json.Marshal(append(operations, operation{"replace", "/metadata/resourceVersion", []byte(strconv.Quote(old.GetResourceVersion()))}))
}

// diff takes JSON as the encoder wrote it, so equal values have equal bytes. Nil is absent.
func diff(path string, old, updated jsontext.Value) []operation {
	switch {
	case bytes.Equal(old, updated):
		return nil
	case updated == nil:
		return []operation{{Op: "remove", Path: path}}
	case old != nil && old[0] == '{' && updated[0] == '{':
		return diffFields(path, split[map[string]jsontext.Value](old), split[map[string]jsontext.Value](updated))
	case old != nil && old[0] == '[' && updated[0] == '[':
		if operations, ok := diffItems(path, split[[]jsontext.Value](old), split[[]jsontext.Value](updated)); ok {
			return operations
		}
	}
	return []operation{{"add", path, updated}}
}

func split[T any](data jsontext.Value) (parts T) {
	_ = jsonv2.Unmarshal(data, &parts) // It was just encoded.
	return parts
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func diffFields(path string, old, updated map[string]jsontext.Value) (operations []operation) {
	for _, key := range slices.Sorted(maps.Keys(sets.KeySet(old).Union(sets.KeySet(updated)))) {
		operations = append(operations, diff(path+"/"+pointerEscapes.Replace(key), old[key], updated[key])...)
	}
	return operations
}

// diffItems tests each item that it removes, in case the stored list differs from ours.
func diffItems(path string, old, updated []jsontext.Value) (operations []operation, few bool) {
	wanted := make(map[string]int, len(updated))
	for _, item := range updated {
		wanted[string(item)]++
	}
	for i, changes := 0, 0; len(old) > 0 || i < len(updated); {
		at := path + "/" + strconv.Itoa(i)
		if len(old) > 0 && wanted[string(old[0])] == 0 {
			operations, old = append(operations, operation{"test", at, old[0]}, operation{Op: "remove", Path: at}), old[1:]
			changes++
		} else {
			if len(old) > 0 && bytes.Equal(old[0], updated[i]) {
				old = old[1:]
			} else {
				operations = append(operations, operation{"add", at, updated[i]})
				changes++
			}
			wanted[string(updated[i])]--
			i++
		}
		if changes > maxItemChanges {
			return nil, false
		}
	}
	return operations, true
}
