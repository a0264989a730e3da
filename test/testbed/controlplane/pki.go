package controlplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// writePKI gives a cluster its own serving certificate, client CA and service
// account key, so that no credential works on another cluster.
func writePKI(dir string) (servingCA []byte, err error) {
	servingCA, servingKey, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	if err != nil {
		return nil, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return nil, err
	}
	var ca *x509.Certificate
	if ca, err = cert.NewSelfSignedCACert(cert.Config{CommonName: "test bed"}, key); err != nil {
		return nil, err
	}
	caPEM, err := cert.EncodeCertificates(ca)
	if err != nil {
		return nil, err
	}
	return servingCA, WriteFiles(dir, map[string][]byte{
		"serving.crt": servingCA, "serving.key": servingKey, "ca.crt": caPEM, "ca.key": keyPEM,
	})
}

// WriteFiles creates a folder with these files, for the current user only.
func WriteFiles(dir string, files map[string][]byte) error {
	errs := []error{os.MkdirAll(dir, 0o700)}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return errors.Join(errs...)
}
