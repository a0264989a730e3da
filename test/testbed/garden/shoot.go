package garden

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed"
	"github.com/cluster-census/census/test/testbed/expect"
)

// The annotations with which gardenlet asks for work.
const (
	Operation = "gardener.cloud/operation"
	timestamp = "gardener.cloud/timestamp"
)

// Shoot plays gardenlet for one Shoot.
type Shoot struct {
	*Installation
	// ID is the technical ID, and the namespace on the seed.
	ID                 string
	project, name, uid string
}

// NewShoot makes a Shoot's namespace and its Cluster resource, but no Extension yet.
func (i *Installation) NewShoot(project, name string) *Shoot {
	return (&Shoot{ID: "shoot--" + project + "--" + name, project: project, name: name, uid: string(uuid.NewUUID())}).MoveTo(i)
}

// MoveTo is NewShoot for the same Shoot on another seed.
func (s *Shoot) MoveTo(i *Installation) *Shoot {
	moved := *s
	moved.Installation = i
	cluster := moved.cluster()
	cluster.Object["spec"] = moved.parse(fmt.Sprintf(`{"cloudProfile": {}, "seed": {}, "shoot": {
		"apiVersion": "core.gardener.cloud/v1beta1", "kind": "Shoot",
		"metadata": {"namespace": "garden-%s", "name": %q, "uid": %q},
		"spec": {"region": "eu-west-1", "purpose": "production", "provider": {"type": "aws", "workers": [{"name": "a"}]}},
		"status": {"technicalID": %q, "uid": %[3]q, "advertisedAddresses": [{"name": "external", "url": %[5]q}]}
	}}`, s.project, s.name, s.uid, s.ID, i.Shoot.Config.Host))
	expect.NoError(i.T, client.IgnoreAlreadyExists(i.Seed.Client.Create(i.T.Context(), namespace(s.ID))))
	expect.NoError(i.T, i.Seed.Apply(i.T.Context(), cluster))
	return &moved
}

func (s *Shoot) parse(text string) (value map[string]any) {
	expect.NoError(s.T, json.Unmarshal([]byte(text), &value))
	return value
}

func (s *Shoot) cluster() *unstructured.Unstructured {
	return object("extensions.gardener.cloud", "Cluster", "", s.ID)
}

// ExtensionObject names the Shoot's Extension.
func (s *Shoot) ExtensionObject() *unstructured.Unstructured {
	return object("extensions.gardener.cloud", "Extension", s.ID, s.Type)
}

// SeedObjects names what the extension makes on the seed: Fleet's access Secret first, then the inventory's.
func (s *Shoot) SeedObjects() []client.Object {
	var objects []client.Object
	for _, name := range []string{"shoot-access-%s-fleet", "shoot-access-%s-inventory", "managedresource-extension-%s"} {
		objects = append(objects, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.ID, Name: fmt.Sprintf(name, s.Type)}})
	}
	return append(objects, managedResource(s.ID, s.Type))
}

// Change applies a JSON merge patch to the seed's copy of the Shoot.
func (s *Shoot) Change(patch string) {
	testbed.Patch(s.T, s.Seed.Client, s.cluster(), `{"spec":{"shoot":`+patch+`}}`)
}

// Enable creates the Extension with an operation, and a providerConfig unless that is empty.
func (s *Shoot) Enable(operation, providerConfig string) *Shoot {
	extension := s.ExtensionObject()
	extension.SetAnnotations(map[string]string{Operation: operation, timestamp: time.Now().Format(time.RFC3339Nano)})
	extension.Object["spec"] = s.parse(fmt.Sprintf(`{"type":%q,"providerConfig":%s}`, s.Type, cmp.Or(providerConfig, "null")))
	expect.NoError(s.T, s.Seed.Client.Create(s.T.Context(), extension))
	return s
}

// Ask requests an operation.
func (s *Shoot) Ask(operation string) { s.ask(operation, "{}") }

// Configure merges a providerConfig into the Extension's, and requests a reconciliation.
func (s *Shoot) Configure(providerConfig string) {
	s.ask("reconcile", `{"providerConfig":`+providerConfig+`}`)
}

func (s *Shoot) ask(operation, spec string) {
	testbed.Patch(s.T, s.Seed.Client, s.ExtensionObject(), fmt.Sprintf(`{"metadata":{"annotations":{%q:%q,%q:%q}},"spec":%s}`,
		Operation, operation, timestamp, time.Now().Format(time.RFC3339Nano), spec))
}

// Delete deletes the Extension.
func (s *Shoot) Delete() {
	expect.NoError(s.T, s.Seed.Client.Delete(s.T.Context(), s.ExtensionObject()))
}

// PauseResourceManager stops tokens and ManagedResources, as hibernation does, until resume is called.
func (s *Shoot) PauseResourceManager() (resume func()) {
	s.paused.Store(s.ID, true)
	return func() {
		s.paused.Delete(s.ID)
		s.queue.Enqueue(s.ID)
	}
}

// RenewTokens has new tokens issued.
func (s *Shoot) RenewTokens() {
	for _, secret := range s.SeedObjects()[:2] {
		testbed.Patch(s.T, s.Seed.Client, secret, fmt.Sprintf(`{"metadata":{"annotations":{%q:null}}}`, annotationRenewal))
	}
}

// Extension is what gardenlet reads of one.
type Extension struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		ObservedGeneration int64 `json:"observedGeneration"`
		LastOperation      struct {
			Type           string      `json:"type"`
			State          string      `json:"state"`
			Description    string      `json:"description"`
			Progress       int         `json:"progress"`
			LastUpdateTime metav1.Time `json:"lastUpdateTime"`
		} `json:"lastOperation"`
		LastError *struct {
			Description string   `json:"description"`
			Codes       []string `json:"codes"`
		} `json:"lastError"`
		State runtime.RawExtension `json:"state"`
	} `json:"status"`
}

// AsExtension decodes one.
func AsExtension(raw *unstructured.Unstructured) (e Extension, err error) {
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, &e)
	return e, err
}

// Ready is gardenlet's test that an operation is over.
func (e Extension) Ready() error {
	last := e.Status.LastOperation
	asked, err := time.Parse(time.RFC3339Nano, e.Annotations[timestamp])
	return cmp.Or(err, expect.True(
		e.Status.LastError == nil && e.Status.ObservedGeneration == e.Generation && e.Annotations[Operation] == "" &&
			last.State == "Succeeded" && !last.LastUpdateTime.Time.Before(asked.Truncate(time.Second)),
		"%s is not ready: annotations %v, last operation %+v", e.Namespace, e.Annotations, last))
}

// Extension reads the Extension.
func (s *Shoot) Extension() Extension {
	raw := s.ExtensionObject()
	expect.NoError(s.T, s.Seed.Client.Get(s.T.Context(), client.ObjectKeyFromObject(raw), raw))
	e, err := AsExtension(raw)
	expect.NoError(s.T, err)
	return e
}

// AwaitReady waits as gardenlet does, and for a description that holds each part.
func (s *Shoot) AwaitReady(parts ...string) {
	s.T.Helper()
	expect.Eventually(s.T, func() error {
		e := s.Extension()
		return cmp.Or(e.Ready(), holds(e.Status.LastOperation.Description, parts))
	})
}

// AwaitError waits for a lastError that holds each part.
func (s *Shoot) AwaitError(parts ...string) {
	s.T.Helper()
	expect.Eventually(s.T, func() error {
		e := s.Extension()
		if last := e.Status.LastOperation; e.Status.LastError == nil || last.State != "Error" || last.Progress != 50 || e.Status.ObservedGeneration != e.Generation {
			return fmt.Errorf("%s has not failed: %+v", s.ID, last)
		}
		return holds(e.Status.LastError.Description, parts)
	})
}

// AwaitDeleted waits until the Extension is gone.
func (s *Shoot) AwaitDeleted() {
	s.T.Helper()
	expect.Eventually(s.T, func() error { return expect.Gone(s.T, s.Seed.Client, s.ExtensionObject()) })
}

func holds(text string, parts []string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q lacks %q", text, part)
		}
	}
	return nil
}
