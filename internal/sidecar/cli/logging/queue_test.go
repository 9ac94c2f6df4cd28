package logging

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"
)

// blockedOutput is a full pipe until unblock is closed.
type blockedOutput struct {
	unblock chan struct{}
	lines   []string
}

func (o *blockedOutput) Write(line []byte) (int, error) {
	<-o.unblock
	o.lines = append(o.lines, string(line))
	return len(line), nil
}

func TestBlockedOutputKeepsTheNewestLines(t *testing.T) {
	const total = 10000
	for _, format := range []string{"text", "json"} {
		t.Run(format, func(t *testing.T) {
			t.Cleanup(klog.CaptureState().Restore)
			synctest.Test(t, func(t *testing.T) {
				out := &blockedOutput{unblock: make(chan struct{})}
				control, err := Setup(format, 0, "", out)
				if err != nil {
					t.Fatal(err)
				}
				began := time.Now()
				for i := range total {
					klog.Background().Error(errors.New("no"), fmt.Sprint("line ", i))
					synctest.Wait()
				}
				control.Flush()
				if waited := time.Since(began); waited != flushLimit {
					t.Errorf("logging and flushing waited %s", waited)
				}

				close(out.unblock)
				control.Flush()
				count := regexp.MustCompile(`dropped.*count"?[=:](\d+)`).FindStringSubmatch(out.lines[1])
				if count == nil || format == "json" && !json.Valid([]byte(out.lines[1])) {
					t.Fatalf("the line after the gap is %q", out.lines[1])
				}
				if dropped, _ := strconv.Atoi(count[1]); dropped+len(out.lines)-1 != total {
					t.Errorf("%d lines were written and %d dropped, of %d", len(out.lines)-1, dropped, total)
				}
				if last := out.lines[len(out.lines)-1]; !strings.Contains(last, fmt.Sprint("line ", total-1)) {
					t.Errorf("the last line is %q", last)
				}
				if kept := len(strings.Join(out.lines[2:], "")); kept > maxQueued {
					t.Errorf("%d bytes were kept", kept)
				}
			})
		})
	}
}
