package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

const anyPort = "127.0.0.1:0"

// watchExample runs the example until its output has all the parts, calls meanwhile, stops it and checks that it has cleaned up.
func watchExample(t *testing.T, address string, meanwhile func(output string), parts ...string) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute) // the limit only ends a failing test
	defer stop()
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(run(ctx, address, anyPort, writer)) }()

	var output string
	lines := bufio.NewScanner(reader)
	for _, part := range append(parts, "/api/v1/registrations", "Ctrl-C") {
		for !strings.Contains(output, part) {
			if !lines.Scan() {
				t.Fatalf("the example ended with %v before %q:\n%s", lines.Err(), part, output)
			}
			output += lines.Text() + "\n"
		}
	}
	meanwhile(output)
	stop()
	_, err := io.Copy(io.Discard, reader)
	testutil.Check(t, err)

	socket := regexp.MustCompile(`Try deleting (.+)`).FindStringSubmatch(output)[1]
	if _, err := os.Stat(filepath.Dir(filepath.Dir(socket))); !os.IsNotExist(err) {
		t.Errorf("the folder of %s is still there: %v", socket, err)
	}
}

func TestTheHandshakeIsShownAndTheURLsWork(t *testing.T) {
	t.Parallel()
	watchExample(t, "", func(output string) {
		for _, url := range regexp.MustCompile(`http://\S+`).FindAllString(output, -1) {
			answer, err := http.Get(url)
			testutil.Check(t, err)
			if answer.Body.Close(); answer.StatusCode != http.StatusOK {
				t.Errorf("%s answers %s", url, answer.Status)
			}
		}
	}, "a sample driver listens", "disk.example.com-reg.sock: found the socket", "GetInfo answered", "accepted the plugin", "is Registered")
}

func TestOwnDriverIsRegisteredAndKeepsItsSocket(t *testing.T) {
	t.Parallel()
	path := filepath.Join(testutil.Dir(t), "own.sock")
	server, err := sampleplugin.Serve(path, sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "own.example.com", NodeID: "n1"}))
	testutil.Check(t, err)
	defer server.Stop()
	watchExample(t, "unix://"+path, func(output string) {
		if strings.Contains(output, "sample driver") {
			t.Errorf("a sample driver was started too:\n%s", output)
		}
	}, "own.example.com-reg.sock: accepted the plugin")
	_, err = os.Lstat(path)
	testutil.Check(t, err)
}

func TestTCPAddressIsRejected(t *testing.T) {
	if _, err := newSidecar("localhost:10000", "/unused", anyPort); err == nil || !strings.HasPrefix(err.Error(), "--csi-address: ") {
		t.Errorf("got %v", err)
	}
}
