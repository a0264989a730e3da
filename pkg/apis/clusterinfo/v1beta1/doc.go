// Package v1beta1 holds ManagedClusterInfo, wire-compatible with the type that
// stolostron's work-manager add-on publishes.
//
// +kubebuilder:object:generate=true
// +groupName=internal.open-cluster-management.io
// +groupGoName=ClusterInfo
package v1beta1
