package kube

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

type sample struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		Labels map[string]string `json:"labels"`
		Limit  *int              `json:"limit"`
		Taints []struct {
			Key string `json:"key"`
		} `json:"taints"`
	} `json:"spec"`
}

var samples = []string{
	`{}`,
	`{"metadata":null,"spec":{"labels":null,"limit":null,"taints":null}}`,
	`{"metadata":{"name":"a\"}\\","deletionTimestamp":"2030-01-02T03:04:05Z","finalizers":["x,y","\u00e9"]},"spec":{"limit":-3}}`,
	`{"metadata":{"annotations":{"applied":"{\"spec\":{\"taints\":[{\"key\":\"no\"}]}}\\"},"managedFields":[{"f:spec":{"f:taints":{}}}]},` +
		`"status":{"spec":{"taints":[{"key":"no"}]},"":[[],[1,2.5e3,true]]},"spec":{"taints":[{"value":"]","key":"a"},{"key":"b"}],"labels":{"a:b":"}"}}}`,
	"{\n  \"spec\" : {\n\t\"limit\" : 7 ,\r\n \"taints\" : [ { \"key\" : \"a\" } ]\n },\n \"kind\": \"Node\"\n}",
}

func TestDecoderAgreesWithEncodingJSON(t *testing.T) {
	stream := newDecoder(iotest.OneByteReader(strings.NewReader(strings.Join(samples, "\n"))))
	for _, text := range samples {
		var got, want sample
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		if err := stream.decode(&got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

// A connection that breaks must never look like a Node without taints.
func TestTruncatedObjectIsAnError(t *testing.T) {
	for _, text := range samples {
		for length := range len(text) {
			if newDecoder(strings.NewReader(text[:length])).decode(new(sample)) == nil {
				t.Errorf("%s was accepted", text[:length])
			}
		}
	}
}

func TestInvalidObjectIsAnError(t *testing.T) {
	for _, text := range []string{
		`[]`, `null`, `{]`, `{"spec"}`, `{"spec":1}`, `{"spec":{"taints":[}}`, `{"spec":{"taints":{}}}`, `{"spec":{"taints":[:]}}`,
		`{"spec":{"taints":[` + strings.Repeat("{},", maxKept/8) + `{}]}}`,
	} {
		if newDecoder(strings.NewReader(text)).decode(new(sample)) == nil {
			t.Errorf("%.50s was accepted", text)
		}
	}
}

func TestLargeNodeIsNotBuffered(t *testing.T) {
	images := strings.Repeat(`{"names":["registry.example.com/team/app@sha256:0123456789abcdef"],"sizeBytes":123456},`, 30000)
	text := fmt.Sprintf(`{"metadata":{"annotations":{"a":%q}},"status":{"images":[%s{}]},"spec":{"taints":[{"key":"a"}]}}`, strings.Repeat("x", 250<<10), images)

	var got sample
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := newDecoder(strings.NewReader(text)).decode(&got)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || len(got.Spec.Taints) != 1 || allocated > 100<<10 {
		t.Errorf("got %+v, %v, and allocated %d bytes for an object of %d", got, err, allocated, len(text))
	}
}
