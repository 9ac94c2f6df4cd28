package kube

import (
	"errors"
	"strings"
	"testing"
)

func TestLimitIsForEachObjectOfAStream(t *testing.T) {
	object := func(size int) string { return `{"name":"` + strings.Repeat("x", size) + `"}` }
	stream := newDecoder(strings.NewReader(strings.Repeat(object(maxObject-100)+"\n", 3) + object(2*maxObject)))
	for i := range 3 {
		var got Metadata
		if err := stream.decode(&got); err != nil || len(got.Name) != maxObject-100 {
			t.Fatalf("object %d has a name of %d bytes: %v", i, len(got.Name), err)
		}
	}
	if err := stream.decode(new(Metadata)); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v for an object over the limit", err)
	}
}

// A connection that breaks must never look like a Node without taints.
func TestTruncatedObjectIsAnError(t *testing.T) {
	const text = `{"metadata":{"name":"a"},"spec":{"taints":[{"key":"b"}]}}`
	for length := range len(text) {
		if newDecoder(strings.NewReader(text[:length])).decode(new(struct{})) == nil {
			t.Errorf("%s was accepted", text[:length])
		}
	}
}
