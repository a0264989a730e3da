package standin

import (
	"context"
	"crypto/x509/pkix"
	"fmt"
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cluster-census/census/test/testbed/controlplane"
)

// credentialRequest is an add-on's way to its hub credentials.
type credentialRequest struct {
	addOn   types.UID
	csrName string
	secret  *corev1.Secret
	done    bool
}

// NewCSR returns the request that a klusterlet makes for an add-on's agent, and its key.
func NewCSR(cluster, addOn string, subject pkix.Name) (*certificatesv1.CertificateSigningRequest, []byte, error) {
	keyPEM, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, nil, err
	}
	key, err := keyutil.ParsePrivateKeyPEM(keyPEM)
	if err != nil {
		return nil, nil, err
	}
	request, err := cert.MakeCSR(key, &subject, []string{addOn + ".addon.open-cluster-management.io"}, nil)
	return &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: fmt.Sprintf("addon-%s-%s-", cluster, addOn),
			Labels:       map[string]string{clusterv1.ClusterNameLabelKey: cluster, addonv1beta1.AddonLabelKey: addOn},
		},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: request, SignerName: certificatesv1.KubeAPIServerClientSignerName,
			Usages: []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth},
		},
	}, keyPEM, err
}

// SubmitCSR creates a request as the klusterlet of that cluster.
func SubmitCSR(ctx context.Context, hub *controlplane.Cluster, cluster string, csr *certificatesv1.CertificateSigningRequest) error {
	requester, err := client.New(hub.User("system:open-cluster-management:"+cluster+":standin",
		"system:open-cluster-management:"+cluster, KlusterletGroup), client.Options{})
	if err != nil {
		return err
	}
	return requester.Create(ctx, csr)
}

func (k *klusterlet) register(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn) error {
	if len(addOn.Status.Registrations) == 0 || addOn.Status.Registrations[0].KubeClient == nil {
		return nil
	}
	registration := addOn.Status.Registrations[0].KubeClient
	if registration.Driver == "" {
		return changeStatus(ctx, k.hub, addOn, func() {
			if registration.Driver = "csr"; k.TokenDriver {
				registration.Driver, registration.Subject = "token", addonv1beta1.KubeClientSubject{}
				registration.Subject.User = fmt.Sprintf("system:serviceaccount:%s:%s-agent", k.Name, addOn.Name)
			}
		})
	}

	request := k.requests[addOn.Name]
	if request == nil {
		request = &credentialRequest{addOn: addOn.UID, secret: &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: addOn.Status.Namespace, Name: addOn.Name + "-hub-kubeconfig"},
			Data:       map[string][]byte{"cluster-name": []byte(k.Name)},
		}}
		k.requests[addOn.Name] = request
	}
	if request.done {
		return nil
	}

	config, obtain := &rest.Config{Host: k.Hub.Config.Host, TLSClientConfig: k.Hub.Config.TLSClientConfig}, k.obtainCertificate
	if k.TokenDriver {
		obtain = k.obtainToken
	}
	err := obtain(ctx, addOn, request, config)
	if err == nil {
		request.secret.Data["kubeconfig"], err = clientcmd.Write(controlplane.Kubeconfig("hub", config))
	}
	if err == nil {
		err = client.IgnoreAlreadyExists(k.home.Create(ctx, request.secret))
	}
	request.done = err == nil
	return err
}

func (k *klusterlet) obtainCertificate(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, request *credentialRequest, config *rest.Config) error {
	if request.csrName == "" {
		subject := addOn.Status.Registrations[0].KubeClient.Subject
		csr, key, err := NewCSR(k.Name, addOn.Name, pkix.Name{CommonName: subject.User, Organization: subject.Groups})
		if err == nil {
			err = SubmitCSR(ctx, k.Hub, k.Name, csr)
		}
		if err != nil {
			return err
		}
		request.csrName, request.secret.Data["tls.key"] = csr.Name, key
	}
	var csr certificatesv1.CertificateSigningRequest
	if err := k.hub.Get(ctx, client.ObjectKey{Name: request.csrName}, &csr); err != nil {
		return err
	}
	if len(csr.Status.Certificate) == 0 {
		return fmt.Errorf("%s is not signed: %v", csr.Name, csr.Status.Conditions)
	}
	request.secret.Data["tls.crt"], config.CertFile, config.KeyFile = csr.Status.Certificate, "tls.crt", "tls.key"
	return nil
}

// obtainToken also makes the service account, which on OCM is the addon-manager's work.
func (k *klusterlet) obtainToken(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, request *credentialRequest, config *rest.Config) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: k.Name, Name: addOn.Name + "-agent"}}
	if err := k.Hub.Apply(ctx, account); err != nil {
		return err
	}
	identity, err := k.Hub.ServiceAccount(ctx, account.Namespace, account.Name)
	if err == nil {
		request.secret.Data["token"], config.BearerTokenFile = []byte(identity.BearerToken), "token"
	}
	return err
}

// dropCredentials deletes the Secrets of add-ons that are gone or have moved.
func (k *klusterlet) dropCredentials(ctx context.Context, addOns []addonv1beta1.ManagedClusterAddOn) error {
	for name, request := range k.requests {
		if slices.ContainsFunc(addOns, func(a addonv1beta1.ManagedClusterAddOn) bool {
			return a.UID == request.addOn && a.Status.Namespace == request.secret.Namespace
		}) {
			continue
		}
		if err := k.home.Delete(ctx, request.secret); client.IgnoreNotFound(err) != nil {
			return err
		}
		delete(k.requests, name)
	}
	return nil
}
