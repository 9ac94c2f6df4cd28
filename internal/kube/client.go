// Package kube is the sidecar's opt-in view of the API server. It only reads, it asks only
// about its own node, and it uses plain net/http to keep the binary small.
//
// The pod's service account needs these verbs:
//
//	storage.k8s.io  csinodes           list, watch  WatchCSINode, always with a metadata.name selector
//	core            nodes              get          WatchCSINode and CheckAttachments
//	storage.k8s.io  volumeattachments  get          CheckAttachments
//	storage.k8s.io  csidrivers         get          CheckAttachments, for the driver's own name
package kube

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

const (
	serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"
	// maxCredential leaves room for a bundle of a few hundred certificates.
	maxCredential = 512 << 10
)

// Client reads what the API server holds about one node. Its methods are safe for concurrent use.
type Client struct {
	node       string
	host, port string
	accountDir string
	// transport is the pattern for each session's own.
	transport *http.Transport
}

// InCluster returns a client that uses the pod's service account. It opens nothing:
// whatever is missing shows as APIUnavailable when the client is used.
func InCluster(nodeName string) *Client {
	return &Client{
		node:       nodeName,
		host:       os.Getenv("KUBERNETES_SERVICE_HOST"),
		port:       os.Getenv("KUBERNETES_SERVICE_PORT"),
		accountDir: serviceAccountDir,
		// The default dialer's TCP keep-alives end a watch whose server has vanished.
		transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DisableCompression:     true,
			TLSHandshakeTimeout:    requestTimeout,
			ResponseHeaderTimeout:  requestTimeout,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

// connect reads the credentials afresh, because the kubelet rotates them. The caller closes the session.
func (c *Client) connect() (*session, error) {
	switch {
	case c.node == "":
		return nil, errors.New("the node's name is unknown: set --node-name or NODE_NAME")
	case c.host == "" || c.port == "":
		return nil, errors.New("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set")
	}
	token, err := c.credential("token")
	if err != nil {
		return nil, err
	}
	authority, err := c.credential("ca.crt")
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(authority) {
		return nil, errors.New("the service account's ca.crt holds no certificate")
	}
	transport := c.transport.Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return &session{
		server:    net.JoinHostPort(c.host, c.port),
		token:     strings.TrimSpace(string(token)),
		transport: transport,
	}, nil
}

func (c *Client) credential(name string) ([]byte, error) {
	file, err := os.Open(filepath.Join(c.accountDir, name))
	if err != nil {
		return nil, fmt.Errorf("the service account is not mounted: %w", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxCredential))
}
