package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/registrar/registrar/internal/shared/version"
)

const (
	firstResponseTimeout  = 5 * time.Second
	defaultRequestTimeout = time.Minute
	shortRequestTimeout   = 10 * time.Second
)

// Client is a connection to an API server that has answered once.
// It uses client-go's REST client, because the full clientset is much larger, and slow to compile.
type Client struct {
	rest    *rest.RESTClient
	timeout time.Duration // of one request, or zero if the user has set none
	clock   *serverClock
	// Progress, if set, is told what is being read. It is called from several goroutines.
	Progress func(status string)
}

// Connect fails within seconds if the API server does not answer or does not accept the credentials.
func Connect(ctx context.Context, config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, storagev1.AddToScheme,
		policyv1.AddToScheme, resourcev1.AddToScheme, addSnapshotsToScheme)
	if err := groups.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.UserAgent = "kubectl-registrar/" + version.Get().Version
	config.WarningHandler = rest.NoWarnings{}
	config.QPS = -1 // the callers limit their concurrency
	if config.Timeout == 0 {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &firstResponseLimit{next: next} })
	}
	clock := new(serverClock)
	config.Wrap(clock.follow)
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}

	err = client.Get().AbsPath("/version").MaxRetries(0).Do(ctx).Error()
	switch {
	case err == nil, apierrors.IsForbidden(err), apierrors.IsTooManyRequests(err):
		return &Client{rest: client, timeout: config.Timeout, clock: clock}, nil
	case apierrors.IsUnauthorized(err):
		return nil, fmt.Errorf("the API server at %s did not accept your credentials. Log in again, or check --context", config.Host)
	}
	return nil, fmt.Errorf("cannot reach the API server at %s: %w. Check --context and your network, or raise --request-timeout",
		config.Host, err)
}

// NewView returns a view that has read nothing yet.
func (c *Client) NewView(ctx context.Context) *View {
	return newView(ctx, &server{Client: c}, c.Now())
}

// Now returns the API server's time.
func (c *Client) Now() time.Time { return c.clock.now() }

// ShortenTimeout makes later requests time out within seconds, unless the user has set a timeout.
func (c *Client) ShortenTimeout() { c.timeout = cmp.Or(c.timeout, shortRequestTimeout) }

// firstResponseLimit limits the wait for the server's first response. As the innermost transport,
// it does not count the time that a person needs to log in through a credential plugin.
type firstResponseLimit struct {
	next     http.RoundTripper
	answered atomic.Bool
}

func (l *firstResponseLimit) RoundTrip(req *http.Request) (*http.Response, error) {
	if l.answered.Load() {
		return l.next.RoundTrip(req)
	}
	ctx, cancel := context.WithCancel(req.Context()) // stays open for the body
	timer := time.AfterFunc(firstResponseTimeout, cancel)
	resp, err := l.next.RoundTrip(req.WithContext(ctx))
	if !timer.Stop() && err != nil {
		return nil, fmt.Errorf("no response within %s", firstResponseTimeout)
	}
	l.answered.Store(err == nil)
	return resp, err
}
