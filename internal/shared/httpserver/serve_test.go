package httpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

const (
	requestLine = "GET / HTTP/1.1\r\nHost: h\r\n"
	request     = requestLine + "\r\n"
)

func answerOK(http.ResponseWriter, *http.Request) {}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	return listener
}

func serve(t *testing.T, listener net.Listener, handler http.HandlerFunc) (stop func()) {
	return testutil.Go(t, func(ctx context.Context) {
		if err := Serve(ctx, listener, handler, time.Minute); err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
}

func send(t *testing.T, listener net.Listener, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", listener.Addr().String())
	testutil.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	testutil.Check(t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(conn, text)
	testutil.Check(t, err)
	return conn
}

func expectStatus(t *testing.T, conn net.Conn, want int) {
	t.Helper()
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	testutil.Check(t, err)
	defer answer.Body.Close()
	if answer.StatusCode != want {
		t.Errorf("the status is %d, want %d", answer.StatusCode, want)
	}
}

// countingListener knows how many of its connections are open.
type countingListener struct {
	net.Listener
	accepted, closed atomic.Int64
}

func (l *countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.accepted.Add(1)
	return &countedConn{Conn: conn, closed: &l.closed}, nil
}

type countedConn struct {
	net.Conn
	closed *atomic.Int64
}

func (c *countedConn) Close() error {
	err := c.Conn.Close()
	if err == nil {
		c.closed.Add(1)
	}
	return err
}

func TestManyConnectionsAreBoundedAndCannotStarveAProbe(t *testing.T) {
	for name, says := range map[string]string{
		"silent":    "",
		"idle":      request,
		"slow head": requestLine,
		"slow body": requestLine + "Content-Length: 9\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			listener := &countingListener{Listener: listen(t)}
			asked, answer := make(chan struct{}), make(chan struct{})
			serve(t, listener, func(_ http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/slow" {
					close(asked)
					select {
					case <-answer:
					case <-r.Context().Done():
					}
				}
			})
			// A probe of a slow driver is under way when the other clients connect.
			early := send(t, listener, "GET /slow HTTP/1.1\r\nHost: h\r\n\r\n")
			<-asked
			const clients = maxConnections + 50
			for range clients {
				send(t, listener, says)
			}
			expectStatus(t, send(t, listener, request), http.StatusOK)
			close(answer)
			expectStatus(t, early, http.StatusOK)
			if open := listener.accepted.Load() - listener.closed.Load(); open > maxConnections {
				t.Errorf("%d connections are open, and the bound is %d", open, maxConnections)
			}
		})
	}
}

// A sidecar that its CPU limit has stalled finds a full queue, and has one processor to work it off.
func TestAProbeThatIsQueuedBeforeManyConnectionsIsAnswered(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue()
		probe := queue.dial(request)
		for range 2 * maxConnections {
			queue.dial("")
		}
		serve(t, queue, func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) })
		expectStatus(t, probe, http.StatusOK)
	})
}

func TestClientsThatStallAreDroppedInTime(t *testing.T) {
	for says, limit := range map[string]time.Duration{"": readTimeout, requestLine: readTimeout, request: idleTimeout} {
		synctest.Test(t, func(t *testing.T) {
			queue := newQueue()
			serve(t, queue, answerOK)
			began := time.Now()
			_, err := io.ReadAll(queue.dial(says))
			if took := time.Since(began); err != nil || took != limit {
				t.Errorf("a client that says %q is dropped after %s with %v, want %s", says, took, err, limit)
			}
		})
	}
}

func TestWhatReachesTheHandler(t *testing.T) {
	listener := listen(t)
	serve(t, listener, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	withHeader := func(bytes int) string { return requestLine + "X: " + strings.Repeat("x", bytes) + "\r\n\r\n" }
	expectStatus(t, send(t, listener, withHeader(4<<10)), http.StatusTeapot)
	expectStatus(t, send(t, listener, withHeader(16<<10)), http.StatusRequestHeaderFieldsTooLarge)
	expectStatus(t, send(t, listener, "OPTIONS * HTTP/1.1\r\nHost: h\r\n\r\n"), http.StatusTeapot)
}

// The process exits when Serve returns, and doctor's handler has a socket to remove first.
func TestServeLetsItsHandlersCleanUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newQueue()
		var cleaned atomic.Bool
		stop := serve(t, queue, func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			time.Sleep(time.Millisecond)
			cleaned.Store(true)
		})
		queue.dial(request)
		synctest.Wait()
		stop()
		if !cleaned.Load() {
			t.Error("Serve returned before its handler")
			time.Sleep(time.Second)
		}
	})
}

// queue is a listener in memory, which lets the fake clock run.
type queue struct {
	waiting chan net.Conn
	closed  context.Context
	close   context.CancelFunc
}

func newQueue() *queue {
	closed, closeQueue := context.WithCancel(context.Background())
	return &queue{make(chan net.Conn, 4*maxConnections), closed, closeQueue}
}

func (q *queue) dial(says string) net.Conn {
	client, server := net.Pipe()
	q.waiting <- &spokenTo{Conn: server, said: strings.NewReader(says)}
	return client
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.waiting:
		return conn, nil
	case <-q.closed.Done():
		return nil, net.ErrClosed
	}
}

func (q *queue) Close() error {
	q.close()
	return nil
}

func (*queue) Addr() net.Addr { return &net.TCPAddr{} }

// spokenTo is a connection whose first bytes have arrived already.
type spokenTo struct {
	net.Conn
	said io.Reader
}

func (c *spokenTo) Read(p []byte) (int, error) {
	if n, err := c.said.Read(p); !errors.Is(err, io.EOF) {
		return n, err
	}
	return c.Conn.Read(p)
}
