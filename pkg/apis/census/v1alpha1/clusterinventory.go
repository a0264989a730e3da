package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	clusterinfo "github.com/cluster-census/census/pkg/apis/clusterinfo/v1beta1"
)

// LabelManaged marks the ClusterClaims that census owns. It changes no others.
const LabelManaged = "census.open-cluster-management.io/managed"

// Condition types of a ClusterInventory. The hub adds the ManagedCluster's own.
const (
	// ConditionObserved is True when the agent could read every source.
	ConditionObserved = "Observed"
	// ConditionClaimsPublished is True when every claim holds census's value.
	ConditionClaimsPublished = "ClaimsPublished"
	// ConditionClusterUpdated is True when the hub could copy everything it
	// should into the ManagedCluster.
	ConditionClusterUpdated = "ManagedClusterUpdated"
	// ConditionMaintained is False while the add-on is not enabled for the cluster.
	ConditionMaintained = "Maintained"
)

// ClusterInventory holds a cluster's facts with their evidence, and its totals.
// Its name and its namespace are both the cluster's name.
//
// +genclient
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Product",type=string,JSONPath=`.status.facts[?(@.name=="product.open-cluster-management.io")].value`
// +kubebuilder:printcolumn:name="Platform",type=string,JSONPath=`.status.facts[?(@.name=="platform.open-cluster-management.io")].value`
// +kubebuilder:printcolumn:name="Region",type=string,JSONPath=`.status.facts[?(@.name=="region.open-cluster-management.io")].value`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.facts[?(@.name=="kubeversion.open-cluster-management.io")].value`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.nodes.total`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.nodes.ready`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="ManagedClusterConditionAvailable")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterInventory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is written by the hub.
	Spec ClusterInventorySpec `json:"spec,omitempty,omitzero"`
	// Status is written by the cluster's agent; the hub adds conditions.
	Status ClusterInventoryStatus `json:"status,omitempty,omitzero"`
}

// ClusterInventorySpec is what the agent must know of the hub and cannot read itself.
type ClusterInventorySpec struct {
	// YieldTo names the add-on that keeps the cluster's ManagedClusterInfo and the
	// claims that both know: work-manager, or nothing.
	// +kubebuilder:validation:MaxLength=253
	YieldTo string `json:"yieldTo,omitempty"`
}

// ClusterInventoryList is a list of ClusterInventory.
//
// +kubebuilder:object:root=true
type ClusterInventoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterInventory `json:"items"`
}

// ClusterInventoryStatus is what the cluster reports of itself.
type ClusterInventoryStatus struct {
	// Facts are what census concluded, by name.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	Facts []Fact `json:"facts,omitempty"`
	// Nodes counts all nodes. It is unset until they have been read.
	Nodes *NodeCounts `json:"nodes,omitempty"`
	// Capacity sums all nodes. It is unset until they have been read.
	Capacity *Capacity `json:"capacity,omitempty"`
	// Conditions holds census's conditions and a copy of the ManagedCluster's.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=64
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Fact is one conclusion and its reason.
type Fact struct {
	// Name is the name of the ClusterClaim that carries the fact.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Value is the value that census publishes.
	// +kubebuilder:validation:MaxLength=1024
	Value string `json:"value"`
	// Evidence is what decided the value.
	Evidence Evidence `json:"evidence,omitempty,omitzero"`
	// Retained is set when the value is kept from earlier, and says why:
	// Unknown, Settling, EvidenceLost or Immutable.
	// +kubebuilder:validation:MaxLength=64
	Retained Retention `json:"retained,omitempty"`
	// Observed is what the cluster shows now, when a retained value differs.
	// +kubebuilder:validation:MaxLength=1024
	Observed string `json:"observed,omitempty"`
}

// Evidence names the place where a fact was read.
type Evidence struct {
	// Object is "Kind/name", "Kind/namespace/name", a kind alone for all of its
	// objects, or the path of an API endpoint.
	// +kubebuilder:validation:MaxLength=512
	Object string `json:"object,omitempty"`
	// Field is the path of the field in that object.
	// +kubebuilder:validation:MaxLength=512
	Field string `json:"field,omitempty"`
}

// Retention is a reason to keep an earlier value.
type Retention string

const (
	// RetainedUnknown means that the source cannot be read or gives an invalid value.
	RetainedUnknown Retention = "Unknown"
	// RetainedSettling means that a fall or removal has not lasted long enough.
	RetainedSettling Retention = "Settling"
	// RetainedEvidenceLost means that the evidence is gone but nothing contradicts it.
	RetainedEvidenceLost Retention = "EvidenceLost"
	// RetainedImmutable means that the fact is written once and never changed.
	RetainedImmutable Retention = "Immutable"
)

// NodeCounts counts nodes. One node can be both control plane and worker.
type NodeCounts struct {
	// Total counts every node.
	Total int32 `json:"total"`
	// Ready counts the nodes whose Ready condition is True.
	Ready int32 `json:"ready"`
	// Schedulable counts the Ready nodes that are not cordoned and have a network.
	Schedulable int32 `json:"schedulable"`
	// ControlPlane counts the nodes with a control-plane role.
	ControlPlane int32 `json:"controlPlane"`
	// Workers counts the nodes with the worker role, or with neither a
	// control-plane nor the infra role.
	Workers int32 `json:"workers"`
}

// Capacity sums the nodes' status.capacity.
type Capacity struct {
	// Installed is the cpu and memory of all nodes.
	Installed clusterinfo.ResourceList `json:"installed,omitempty"`
	// Workers is the cpu and memory of the workers.
	Workers clusterinfo.ResourceList `json:"workers,omitempty"`
}
