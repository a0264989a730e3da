package kube

import (
	"context"
	"encoding/json"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RequestTimeout bounds a request that is not a watch.
const RequestTimeout = 30 * time.Second

// Patcher is the Patch method of a typed client.
type Patcher[T any] interface {
	Patch(ctx context.Context, name string, pt types.PatchType, data []byte, opts metav1.PatchOptions, subresources ...string) (T, error)
}

// Patch sends the difference between two states of an object, if there is one,
// and returns the object as stored. Fields that did not change are not sent, so
// other writers' are safe, and a list is never replaced from a stale copy: the
// patch fails with a conflict if the object has moved on.
func Patch[T metav1.Object](ctx context.Context, client Patcher[T], old, updated T, subresources ...string) (T, error) {
	if equality.Semantic.DeepEqual(old, updated) {
		return old, nil
	}
	patch, err := mergePatch(old, updated)
	if err != nil || patch == nil {
		return old, err
	}
	return send(ctx, client, old, types.MergePatchType, patch, subresources)
}

func send[T metav1.Object](ctx context.Context, client Patcher[T], old T, patchType types.PatchType, patch []byte, subresources []string) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	stored, err := client.Patch(ctx, old.GetName(), patchType, patch, metav1.PatchOptions{}, subresources...)
	if err != nil {
		return old, err
	}
	return stored, nil
}

func encodeBoth(old, updated metav1.Object) (before, after []byte, err error) {
	if before, err = json.Marshal(old); err == nil {
		after, err = json.Marshal(updated)
	}
	return before, after, err
}

func mergePatch(old, updated metav1.Object) ([]byte, error) {
	before, after, err := encodeBoth(old, updated)
	if err != nil {
		return nil, err
	}
	difference, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil || string(difference) == "{}" {
		return nil, err
	}
	guard, err := json.Marshal(struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}{metav1.ObjectMeta{ResourceVersion: old.GetResourceVersion()}})
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergeMergePatches(difference, guard)
}
