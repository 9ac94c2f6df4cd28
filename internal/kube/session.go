package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	requestTimeout = 10 * time.Second
	// maxObject is above the 1.5 MiB that etcd stores by default.
	maxObject = 2 << 20
	// maxRefusal bounds the body of an error.
	maxRefusal = 8 << 10

	storageAPI = "/apis/storage.k8s.io/v1/"
)

// session is a run of requests that share a connection and one reading of the credentials.
type session struct {
	server, token string
	transport     *http.Transport
}

func (s *session) close() { s.transport.CloseIdleConnections() }

// open sends a GET, and returns the body of a 200. It follows no redirect, so the token goes nowhere else.
func (s *session) open(ctx context.Context, path string, query url.Values) (io.ReadCloser, error) {
	target := url.URL{Scheme: "https", Host: s.server, Path: path, RawQuery: query.Encode()}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "registrar")

	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, s.failure(path, err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	refused := refusal{code: response.StatusCode}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusal)).Decode(&refused) // a proxy's body may be anything
	return nil, s.failure(path, refused)
}

// get reads one answer into object.
func (s *session) get(ctx context.Context, path string, query url.Values, object any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := s.open(ctx, path, query)
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxObject+1))
	if len(data) > maxObject {
		err = fmt.Errorf("it is larger than %d MiB", maxObject>>20)
	} else if err == nil {
		err = json.Unmarshal(data, object)
	}
	if err != nil {
		return s.failure(path, fmt.Errorf("unreadable answer: %w", err))
	}
	return nil
}

// failure leaves out the local port, so that a lasting fault keeps one text and is logged once.
func (s *session) failure(path string, err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	}
	return fmt.Errorf("GET https://%s%s: %w", s.server, path, err)
}

// refusal is an answer other than 200.
type refusal struct {
	code    int
	Message string `json:"message"`
}

func (r refusal) Error() string {
	return fmt.Sprintf("%d %s", r.code, cmp.Or(r.Message, http.StatusText(r.code)))
}

func isNotFound(err error) bool {
	refused, ok := errors.AsType[refusal](err)
	return ok && refused.code == http.StatusNotFound
}

func unavailable(err error) api.Problem {
	return problem.New(api.APIUnavailable, "cannot read from the API server: %v", err)
}
