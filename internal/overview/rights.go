package overview

import (
	"context"
	"encoding/json"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// ViewRole is the chart's ClusterRole for people who read the fleet.
const ViewRole = "census:view"

// nameSources list names that may be clusters'. OpenShift's projects are the namespaces that the user may read.
var nameSources = []schema.GroupVersionResource{
	{Version: "v1", Resource: "namespaces"},
	{Group: "project.openshift.io", Version: "v1", Resource: "projects"},
}

// guessNames finds what may be clusters of a user who may not list ManagedClusters.
// Kubernetes cannot be asked in which namespaces a user has rights.
func (h *Hub) guessNames(ctx context.Context) ([]string, error) {
	names, err := h.namesInRules(ctx)
	if err != nil && !isDenied(err) {
		return nil, err
	}
	guesses := sets.New(names...).Insert(h.namespace)
	for _, source := range nameSources {
		err := list(ctx, h.request(source, "").SetHeader("Accept", acceptMetadataList), func(object *metav1.PartialObjectMetadata) {
			guesses.Insert(object.Name)
		})
		if err != nil && !isDenied(err) {
			return nil, err
		}
	}
	return slices.DeleteFunc(sets.List(guesses), func(name string) bool { return CheckName(name) != nil }), nil
}

// namesInRules returns the clusters that the user's roles name, as OCM's roles for one cluster do.
func (h *Hub) namesInRules(ctx context.Context) ([]string, error) {
	review := authorizationv1.SelfSubjectRulesReview{
		TypeMeta: metav1.TypeMeta{APIVersion: authorizationv1.SchemeGroupVersion.String(), Kind: "SelfSubjectRulesReview"},
		Spec:     authorizationv1.SelfSubjectRulesReviewSpec{Namespace: metav1.NamespaceDefault},
	}
	text, err := json.Marshal(review)
	if err == nil {
		text, err = h.client.Post().AbsPath("/apis", review.APIVersion, "selfsubjectrulesreviews").
			SetHeader("Content-Type", "application/json").Body(text).DoRaw(ctx)
	}
	if err == nil {
		err = json.Unmarshal(text, &review)
	}
	var names []string
	for _, rule := range review.Status.ResourceRules {
		if slices.ContainsFunc(rule.Resources, sets.New(managedClusters.Resource, inventories.Resource, "namespaces").Has) {
			names = append(names, rule.ResourceNames...)
		}
	}
	return names, err
}

// requireCensus tells a hub without census from a lack of rights, which the API server checks first.
func (h *Hub) requireCensus(ctx context.Context) error {
	_, err := h.client.Get().AbsPath("/apis", inventories.GroupVersion().String()).DoRaw(ctx)
	if err == nil || apierrors.IsForbidden(err) {
		return nil
	}
	return h.explain(err)
}
