package kube

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	maxErrorBody = 8 << 10
	// maxRetryAfter is far above the 32 s that the API server asks for at most.
	maxRetryAfter = 5 * time.Minute
)

// configError is a request that could not be sent, because of how the container is set up.
type configError struct{ error }

var errNoNodeName = configError{errors.New("the Node's name is unknown: set NODE_NAME from spec.nodeName in the container's env, or --node-name")}

// statusError is a response with an error status.
type statusError struct {
	Message string `json:"message"`

	code       int
	retryAfter time.Duration
}

func newStatusError(response *http.Response) statusError {
	err := statusError{code: response.StatusCode}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBody)).Decode(&err) // a proxy's body may be anything
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32)   // the API server never sends a date
	err.retryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	return err
}

func (e statusError) Error() string {
	return fmt.Sprintf("%d %s", e.code, cmp.Or(e.Message, http.StatusText(e.code)))
}

// StatusCode returns the HTTP status that caused err, or 0 if there is none.
func StatusCode(err error) int {
	status, _ := errors.AsType[statusError](err)
	return status.code
}

// IsNotFound says whether the object does not exist.
func IsNotFound(err error) bool { return StatusCode(err) == http.StatusNotFound }

// IsOutage says whether the API server is unreachable, failing or overloaded.
// Missing permissions and wrong credentials are no outage: they affect only this container.
func IsOutage(err error) bool {
	if code := StatusCode(err); code != 0 {
		return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
	}
	_, misconfigured := errors.AsType[configError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err != nil && !misconfigured && !untrusted
}

// Unavailable describes a failed read.
func Unavailable(err error) api.Problem {
	return problem.New(api.APIUnavailable, "cannot read from the API server: %v", err)
}

// withoutAddresses leaves out the local port, so that a lasting fault keeps one text and is logged once.
func withoutAddresses(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err
	}
	return err
}
