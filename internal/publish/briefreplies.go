package publish

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// briefReplies patches a ManagedClusterInfo and takes back only its metadata: the watch brings the node list anyway.
type briefReplies struct {
	client rest.Interface
}

func (b briefReplies) Patch(ctx context.Context, name string, patchType types.PatchType, data []byte, _ metav1.PatchOptions, subresources ...string) (*clusterinfo.ManagedClusterInfo, error) {
	result := b.client.Patch(patchType).Namespace(name).Resource("managedclusterinfos").Name(name).SubResource(subresources...).
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json").Body(data).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	info := &clusterinfo.ManagedClusterInfo{}
	return info, json.Unmarshal(body, info)
}
