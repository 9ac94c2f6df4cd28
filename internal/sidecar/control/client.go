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

// Call makes one request, and decodes its answer into result. A Failure becomes the error.
func (c Client) Call(ctx context.Context, method, route string, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+route, nil)
	if err != nil {
		return err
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
		return fmt.Errorf("cannot reach the sidecar: %w", err)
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
