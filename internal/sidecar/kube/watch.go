package kube

import (
	"context"
	"strconv"
	"time"
)

const (
	// watchTimeout, with jitter, is when the server ends a watch. The next one uses the current token.
	watchTimeout = 5 * time.Minute
	// MaxRetryDelay is the longest wait between two attempts to watch, before jitter.
	MaxRetryDelay = 15 * time.Second
)

// Observation is what is known of an object. In the zero value nothing is known yet.
type Observation[T any] struct {
	Known bool
	// Object is nil if the object does not exist, or is not known.
	Object *T
	// Err says why the object is not known.
	Err error
}

// Watch observes the object in a collection that has this node's name, until ctx ends.
// It calls observe with each state of the object, and with each failure to read it.
func Watch[T any](ctx context.Context, c *Client, collection string, observe func(Observation[T])) {
	backoff := Backoff{Initial: time.Second, Max: MaxRetryDelay}
	for {
		began, timeout := time.Now(), Jitter(watchTimeout).Truncate(time.Second)
		err := listAndWatch(ctx, c, collection, timeout, observe)
		switch lasted := time.Since(began); {
		case ctx.Err() != nil:
			return
		case err != nil:
			observe(Observation[T]{Err: err})
		case lasted >= timeout:
			backoff.Reset()
			continue // the timeout had jitter already, and a delay would hide changes
		case lasted > MaxRetryDelay:
			backoff.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(backoff.Next(err)):
		}
	}
}

// listAndWatch returns nil however a watch ends, once it has begun:
// servers restart and versions expire, and the next list finds out whether anything is wrong.
func listAndWatch[T any](ctx context.Context, c *Client, collection string, timeout time.Duration, observe func(Observation[T])) error {
	object, version, err := list[T](ctx, c, collection)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, timeout+requestTimeout) // a proxy may keep a dead watch open
	defer cancel()
	watch := c.selectOwn(collection)
	watch.query.Set("watch", "true")
	watch.query.Set("resourceVersion", version)
	watch.query.Set("timeoutSeconds", strconv.Itoa(int(timeout.Seconds())))
	body, err := c.open(ctx, watch)
	if err != nil {
		return err
	}
	defer body.Close()

	// The object is reported only once the watch is open. Otherwise an account that may list but not watch would alternate between an object and an error.
	observe(Observation[T]{Known: true, Object: object})
	for events := newDecoder(body); ; {
		var event struct {
			Type   string `json:"type"`
			Object T      `json:"object"`
		}
		switch valid := events.decode(&event) == nil; {
		case valid && (event.Type == "ADDED" || event.Type == "MODIFIED"):
			observe(Observation[T]{Known: true, Object: &event.Object})
		case valid && event.Type == "DELETED":
			observe(Observation[T]{Known: true})
		default:
			return nil
		}
	}
}
