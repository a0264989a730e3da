package controlplane

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const tokenSeconds int64 = 7 * 24 * 60 * 60

// ServiceAccount returns a config that holds a real token of the service account.
func (c *Cluster) ServiceAccount(ctx context.Context, namespace, name string) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(tokenSeconds)}}
	if err := c.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, err
	}
	return &rest.Config{Host: c.Config.Host, TLSClientConfig: c.Config.TLSClientConfig, BearerToken: request.Status.Token}, nil
}

// User returns a config that acts as the user, with no other rights.
func (c *Cluster) User(name string, groups ...string) *rest.Config {
	return &rest.Config{
		Host: c.Config.Host, TLSClientConfig: c.Config.TLSClientConfig, BearerToken: c.Config.BearerToken,
		Impersonate: rest.ImpersonationConfig{UserName: name, Groups: groups},
	}
}

// Kubeconfig turns a config into a kubeconfig with one context of that name.
func Kubeconfig(name string, config *rest.Config) clientcmdapi.Config {
	return clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token: config.BearerToken, TokenFile: config.BearerTokenFile, ClientCertificate: config.CertFile, ClientKey: config.KeyFile,
			Impersonate: config.Impersonate.UserName, ImpersonateGroups: config.Impersonate.Groups,
		}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
}

// WriteKubeconfig saves a config as a file.
func WriteKubeconfig(path, name string, config *rest.Config) error {
	return clientcmd.WriteToFile(Kubeconfig(name, config), path)
}
