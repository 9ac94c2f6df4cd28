package node

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
)

// Get decodes the API server's answer for path, such as /api/v1/nodes/node1, into object.
// Unlike kubectl, it is cheap enough to poll with.
func Get(path string, object any) error {
	body, err := open(path)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(body).Decode(object)
}

func open(path string) (io.ReadCloser, error) {
	client, err := apiClient()
	if err != nil {
		return nil, err
	}
	token, err := readNodeFile("token")
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequest(http.MethodGet, "https://"+IP+":6443"+path, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+string(token))
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("GET %s: %s", path, resp.Status)
	}
	return resp.Body, nil
}

var apiClient = sync.OnceValues(func() (*http.Client, error) {
	certificate, err := readNodeFile("certs/apiserver.crt")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	return &http.Client{Transport: transport}, err
})

func readNodeFile(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(os.Getenv("NODE_DIR"), name))
}
