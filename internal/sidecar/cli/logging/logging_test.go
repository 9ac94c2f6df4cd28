package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/klog/v2"
)

func setUp(t *testing.T, format string, verbosity uint) (*Control, *bytes.Buffer) {
	t.Cleanup(klog.CaptureState().Restore)
	var out bytes.Buffer
	control, err := Setup(format, verbosity, "", &out)
	if err != nil {
		t.Fatal(err)
	}
	return control, &out
}

func TestJSONHasUpstreamsKeys(t *testing.T) {
	type line = map[string]any
	control, out := setUp(t, "json", 4)
	log := klog.Background()
	tests := []struct {
		write func()
		want  line
	}{
		{func() { log.Info("m", "took", 1500*time.Millisecond, "n", 1) }, line{"msg": "m", "v": 0.0, "took": "1.5s", "n": 1.0}},
		{func() { log.V(4).Info("two\nlines") }, line{"msg": "two\nlines", "v": 4.0}},
		{func() { log.Error(errors.New("no"), "m") }, line{"msg": "m", "err": "no"}},
		{func() { log.Error(nil, "m") }, line{"msg": "m"}},
		{func() { log.WithName("part").Info("m") }, line{"msg": "m", "v": 0.0, "logger": "part"}},
		{func() { klog.InfoS("m") }, line{"msg": "m", "v": 0.0}},
	}
	caller := regexp.MustCompile(`^logging/logging_test\.go:\d+$`)
	for _, test := range tests {
		out.Reset()
		before := time.Now()
		test.write()
		control.Flush()
		var got line
		if err := json.Unmarshal(out.Bytes(), &got); err != nil || strings.Count(out.String(), "\n") != 1 {
			t.Fatalf("%q is not one line of JSON: %v", out, err)
		}
		if ts, _ := got["ts"].(float64); math.Abs(ts-float64(before.UnixMilli())) > float64(time.Hour.Milliseconds()) {
			t.Errorf("ts is not in Unix milliseconds: %s", out)
		}
		if place, _ := got["caller"].(string); !caller.MatchString(place) {
			t.Errorf("caller is not dir/file:line of this test: %s", out)
		}
		delete(got, "ts")
		delete(got, "caller")
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("got %v, want %v", got, test.want)
		}
	}
}

func TestVerbosityChangesAtOnce(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		t.Run(format, func(t *testing.T) {
			control, _ := setUp(t, format, 0)
			log := klog.Background()
			for _, level := range []int{4, 0} {
				if err := control.SetVerbosity(uint(level)); err != nil || !log.V(level).Enabled() || log.V(level+1).Enabled() {
					t.Errorf("the verbosity is not %d: %v", level, err)
				}
			}
		})
	}
}

func TestBadSettingsNameTheirFlag(t *testing.T) {
	t.Cleanup(klog.CaptureState().Restore)
	if _, err := Setup("text", 0, "reconciler", nil); err == nil || !strings.HasPrefix(err.Error(), "--vmodule: ") {
		t.Errorf("a vmodule with no level gives %v", err)
	}
	if _, err := Setup("text", 1<<31, "", nil); err == nil || !strings.HasPrefix(err.Error(), "--v: ") {
		t.Errorf("a huge verbosity gives %v", err)
	}
}
