package kube

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// BriefReplies is a Patcher whose results hold only metadata, for objects that a watch brings whole anyway.
type BriefReplies[O any] struct {
	Client              rest.Interface
	Resource, Namespace string
}

// Patch implements Patcher.
func (b BriefReplies[O]) Patch(ctx context.Context, name string, patchType types.PatchType, data []byte, _ metav1.PatchOptions, subresources ...string) (*O, error) {
	result := b.Client.Patch(patchType).Namespace(b.Namespace).Resource(b.Resource).Name(name).SubResource(subresources...).
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json").Body(data).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	object := new(O)
	return object, json.Unmarshal(body, object)
}
