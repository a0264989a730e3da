// Package v1alpha1 holds the census API.
//
// +kubebuilder:object:generate=true
// +groupName=census.open-cluster-management.io
package v1alpha1
