package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/registrar/registrar/pkg/api"
)

// NoProbe is a query for api.PathRegistrations. It asks for the status as it is, without a new Probe of the driver.
const NoProbe = "probe=false"

// Client calls the sidecar whose control socket is at this path.
type Client string

func (c Client) request(ctx context.Context, method, route string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+route, nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DisableKeepAlives:     true,
		ResponseHeaderTimeout: AnswerTimeout,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", string(c))
		},
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the sidecar: %w", err)
	}
	return response, nil
}

// Probe asks a probe's route, as the kubelet would.
func (c Client) Probe(ctx context.Context, route string) (passed bool, err error) {
	response, err := c.request(ctx, http.MethodGet, route)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK, nil
}

// Call makes one request, and decodes its answer into result. A Failure becomes the error.
func (c Client) Call(ctx context.Context, method, route string, result any) error {
	response, err := c.request(ctx, method, route)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	var failure api.Failure
	if response.StatusCode != http.StatusOK {
		result = &failure
	}
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return fmt.Errorf("%s answered %s, but not as a registrar does: %w", string(c), response.Status, err)
	}
	if response.StatusCode != http.StatusOK {
		return errors.New(cmp.Or(failure.Message, string(c)+" answered "+response.Status))
	}
	return nil
}
