package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	caCert     = "ca.crt"
	serverCert = "server.crt"
	serverKey  = "server.key"
)

// authority signs the certificates of the API server and of its users.
type authority struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

func (l *Lab) writeCredentials() (err error) {
	a := &l.authority
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return err
	}
	if a.cert, err = cert.NewSelfSignedCACert(cert.Config{CommonName: "lab"}, a.key); err != nil {
		return err
	}
	certPEM, keyPEM, err := a.issue(x509.ExtKeyUsageServerAuth, string(APIServer))
	if err != nil {
		return err
	}
	l.Kubeconfig, err = l.UserKubeconfig("admin", "system:masters")
	return errors.Join(err,
		os.WriteFile(l.file(caCert), encodeCertificate(a.cert.Raw), 0o600),
		os.WriteFile(l.file(serverCert), certPEM, 0o600),
		os.WriteFile(l.file(serverKey), keyPEM, 0o600))
}

func (a authority) issue(usage x509.ExtKeyUsage, name string, groups ...string) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: name, Organization: groups},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    a.cert.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{usage},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}, a.cert, key.Public(), a.key)
	if err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return encodeCertificate(der), keyPEM, err
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}
