// Package kube is the sidecar's client of the API server. It uses plain net/http, because client-go
// would triple the binary. The controllers that use it are in the folders below.
package kube

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"
)

const requestTimeout = 10 * time.Second

// The content types of a patch.
const (
	JSONPatch  = "application/json-patch+json"
	MergePatch = "application/merge-patch+json"
)

// Config says how to reach the API server.
type Config struct {
	// Node is the Node's name. By default it comes from the token.
	Node       string
	Host, Port string
	// AccountDir has the service account's files token and ca.crt.
	AccountDir string
	// Dial is for tests. The default sends TCP keep-alives, which end a watch whose server is gone.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client makes requests with the pod's service account. Its methods are safe for concurrent use.
type Client struct {
	config    Config
	tokenNode string

	mu        sync.Mutex
	authority []byte // the ca.crt that transport trusts
	transport *http.Transport
}

// InCluster returns a client for the cluster that this pod runs in. node may be empty.
func InCluster(node string) *Client {
	return New(Config{
		Node:       node,
		Host:       os.Getenv("KUBERNETES_SERVICE_HOST"),
		Port:       os.Getenv("KUBERNETES_SERVICE_PORT"),
		AccountDir: podAccountDir,
	})
}

// New reads the token and connects to nothing. Whatever is missing is the error of each request.
func New(config Config) *Client {
	c := &Client{config: config}
	if claims, err := c.Claims(); err == nil {
		c.tokenNode = claims.Node.Name
	}
	if c.config.Node == "" {
		c.config.Node = c.tokenNode
	}
	return c
}

// Node returns the Node's name, or "" if neither the configuration nor the token has it.
func (c *Client) Node() string { return c.config.Node }

// TokenNode returns the Node that the pod runs on according to its token. It is "" before Kubernetes 1.30.
func (c *Client) TokenNode() string { return c.tokenNode }

// Get reads the object with this name. collection is a path such as [Nodes].
func (c *Client) Get(ctx context.Context, collection, name string, object any) error {
	return c.do(ctx, request{method: http.MethodGet, path: collection + "/" + name}, object)
}

// Create adds an object to a collection.
func (c *Client) Create(ctx context.Context, collection string, object any) error {
	return c.do(ctx, request{method: http.MethodPost, path: collection, contentType: "application/json", body: object}, &struct{}{})
}

// Patch changes the object with this name.
func (c *Client) Patch(ctx context.Context, collection, name, contentType string, patch any) error {
	return c.do(ctx, request{method: http.MethodPatch, path: collection + "/" + name, contentType: contentType, body: patch}, &struct{}{})
}

type request struct {
	method, path string
	query        url.Values
	contentType  string
	body         any
}

func (c *Client) do(ctx context.Context, r request, result any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := newDecoder(body).decode(result); err != nil {
		return c.wrap(r, fmt.Errorf("invalid response: %w", withoutAddresses(err)))
	}
	_, _ = io.Copy(io.Discard, body) // so that the connection can be used again
	return nil
}

// open returns the body of a successful response. It follows no redirect, so the token goes nowhere else.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	token, transport, err := c.credentials()
	if err != nil {
		return nil, configError{err}
	}
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	target := url.URL{Scheme: "https", Host: c.address(), Path: r.path, RawQuery: r.query.Encode()}
	message, err := http.NewRequestWithContext(ctx, r.method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, configError{err}
	}
	message.Header.Set("Authorization", "Bearer "+token)
	message.Header.Set("Accept", "application/json")
	message.Header.Set("User-Agent", "registrar")
	if r.body != nil {
		message.Header.Set("Content-Type", r.contentType)
	}

	response, err := transport.RoundTrip(message)
	if err != nil {
		return nil, c.wrap(r, withoutAddresses(err))
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		defer response.Body.Close()
		return nil, c.wrap(r, newStatusError(response))
	}
	return response.Body, nil
}

func (c *Client) address() string { return net.JoinHostPort(c.config.Host, c.config.Port) }

func (c *Client) wrap(r request, err error) error {
	return fmt.Errorf("%s https://%s%s: %w", r.method, c.address(), r.path, err)
}

// credentials reads the token and the CA for every request, because the kubelet rotates them.
func (c *Client) credentials() (token string, transport *http.Transport, err error) {
	if c.config.Host == "" || c.config.Port == "" {
		return "", nil, errors.New("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set")
	}
	if token, err = readToken(c.config.AccountDir); err != nil {
		return "", nil, err
	}
	authority, err := readAccountFile(c.config.AccountDir, "ca.crt")
	if err != nil {
		return "", nil, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transport == nil || !bytes.Equal(authority, c.authority) {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(authority) {
			return "", nil, errors.New("the service account's ca.crt contains no certificate")
		}
		// This is HTTP/1.1. HTTP/2 would save a connection, but would buffer up to 4 MiB of each response.
		c.authority, c.transport = authority, &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            c.config.Dial,
			TLSClientConfig:        &tls.Config{RootCAs: roots},
			DisableCompression:     true,
			TLSHandshakeTimeout:    requestTimeout,
			ResponseHeaderTimeout:  requestTimeout,
			IdleConnTimeout:        requestTimeout,
			MaxResponseHeaderBytes: 64 << 10,
		}
	}
	return token, c.transport, nil
}
