package kube

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	podAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"
	// maxAccountFile leaves room for a bundle of a few hundred certificates.
	maxAccountFile = 512 << 10
)

// Claims is what a projected service account token says about its pod.
type Claims struct {
	Namespace string    `json:"namespace"`
	Pod       Reference `json:"pod"`
	// Node is empty before Kubernetes 1.30.
	Node Reference `json:"node"`
}

// Reference identifies an object.
type Reference struct {
	Name string `json:"name"`
	UID  string `json:"uid"`
}

// Claims reads the token, and makes no request. The signature is left for the API server to verify.
func (c *Client) Claims() (Claims, error) { return readClaims(c.config.AccountDir) }

// PodClaims is Claims for callers that have no client.
func PodClaims() (Claims, error) { return readClaims(podAccountDir) }

func readClaims(dir string) (Claims, error) {
	token, err := readToken(dir)
	if err != nil {
		return Claims{}, err
	}
	var payload struct {
		Claims Claims `json:"kubernetes.io"`
	}
	if parts := strings.Split(token, "."); len(parts) == 3 {
		if data, err := base64.RawURLEncoding.DecodeString(parts[1]); err == nil {
			_ = json.Unmarshal(data, &payload) // checked below
		}
	}
	if payload.Claims.Namespace == "" || payload.Claims.Pod.Name == "" {
		return Claims{}, errors.New("the service account token does not name a pod: use a projected serviceAccountToken volume, not a Secret")
	}
	return payload.Claims, nil
}

func readToken(dir string) (string, error) {
	token, err := readAccountFile(dir, "token")
	return strings.TrimSpace(string(token)), err
}

func readAccountFile(dir, name string) ([]byte, error) {
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return nil, fmt.Errorf("the service account is not mounted: %w", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxAccountFile))
}
