package cluster

// The snapshot API is a set of CRDs. These types have only the fields that a rule reads, so decoding trims them.

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SnapshotGroup is the API group of VolumeSnapshots, their contents and their classes.
const SnapshotGroup = "snapshot.storage.k8s.io"

// Snapshot is a VolumeSnapshot.
type Snapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		// Source has a claim to take a snapshot of, or the content of a snapshot that exists already.
		Source struct {
			Claim   string `json:"persistentVolumeClaimName,omitempty"`
			Content string `json:"volumeSnapshotContentName,omitempty"`
		} `json:"source"`
		Class string `json:"volumeSnapshotClassName,omitempty"`
	} `json:"spec"`
	// Status is nil until the snapshot controller has seen the snapshot.
	Status *SnapshotStatus `json:"status,omitempty"`
}

// SnapshotStatus is the status of a snapshot or of its content.
type SnapshotStatus struct {
	// Content is set only in a snapshot.
	Content    string         `json:"boundVolumeSnapshotContentName,omitempty"`
	ReadyToUse bool           `json:"readyToUse"`
	Error      *SnapshotError `json:"error,omitempty"`
}

// SnapshotError is the last error of a snapshot or of its content.
type SnapshotError struct {
	Message string `json:"message"`
}

// SnapshotContent is a VolumeSnapshotContent.
type SnapshotContent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Driver   string                 `json:"driver"`
		Snapshot corev1.ObjectReference `json:"volumeSnapshotRef"`
	} `json:"spec"`
	// Status is nil until the driver's snapshotter has answered.
	Status *SnapshotStatus `json:"status,omitempty"`
}

// SnapshotClass is a VolumeSnapshotClass.
type SnapshotClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Driver string `json:"driver"`
}

type customList[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []T `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (s *Snapshot) DeepCopyObject() runtime.Object { return deepCopy(s) }

// DeepCopyObject implements runtime.Object.
func (c *SnapshotContent) DeepCopyObject() runtime.Object { return deepCopy(c) }

// DeepCopyObject implements runtime.Object.
func (c *SnapshotClass) DeepCopyObject() runtime.Object { return deepCopy(c) }

func (l *customList[T]) DeepCopyObject() runtime.Object { return deepCopy(l) }

// deepCopy cannot fail, because every value of these types was decoded from JSON.
func deepCopy[T any](object *T) *T {
	copied := new(T)
	encoded, _ := json.Marshal(object)
	_ = json.Unmarshal(encoded, copied)
	return copied
}

func addSnapshotsToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: SnapshotGroup, Version: "v1"}
	for kind, list := range map[*Kind]runtime.Object{
		Snapshots.Kind:        new(customList[Snapshot]),
		SnapshotContents.Kind: new(customList[SnapshotContent]),
		SnapshotClasses.Kind:  new(customList[SnapshotClass]),
	} {
		scheme.AddKnownTypeWithName(version.WithKind(kind.Name), kind.empty())
		scheme.AddKnownTypeWithName(version.WithKind(kind.Name+"List"), list)
	}
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

func trimSnapshot(s *Snapshot) *Snapshot {
	return &Snapshot{ObjectMeta: trimMeta(s.ObjectMeta), Spec: s.Spec, Status: s.Status}
}

func trimSnapshotContent(c *SnapshotContent) *SnapshotContent {
	return &SnapshotContent{ObjectMeta: trimMeta(c.ObjectMeta), Spec: c.Spec, Status: c.Status}
}

func trimSnapshotClass(c *SnapshotClass) *SnapshotClass {
	return &SnapshotClass{ObjectMeta: trimMeta(c.ObjectMeta), Driver: c.Driver}
}
