package kube

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// Each of these is stretched by up to its own length, so that the nodes of a cluster do not call in step.
const (
	firstPause = time.Second
	lastPause  = 15 * time.Second
	// watchLength is when the server ends a watch. The next one reads the token again.
	watchLength = 5 * time.Minute
)

// view is what is known of the CSINode. In the zero view nothing is.
type view struct {
	known   bool
	csiNode csiNode
	err     error // why it is not known
}

func (v view) lists(driver string) bool {
	return slices.Contains(v.csiNode.Spec.Drivers, named{driver})
}

// follow publishes each state of the CSINode, and each failure to learn it, until ctx ends.
func (c *Client) follow(ctx context.Context, publish func(view)) {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		began := time.Now()
		if err := c.watch(ctx, publish); err != nil {
			publish(view{err: err})
		} else if time.Since(began) > lastPause {
			pause = firstPause
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(jitter(pause)):
		}
	}
}

// watch lists the CSINode and then watches it. A watch that has begun may end in any way
// without an error: servers restart and versions expire, and the next list tells what is so.
func (c *Client) watch(ctx context.Context, publish func(view)) error {
	s, err := c.connect()
	if err != nil {
		return err
	}
	defer s.close()
	current, version, err := s.csiNode(ctx, c.node)
	if err != nil {
		return err
	}

	length := jitter(watchLength)
	ctx, cancel := context.WithTimeout(ctx, length+requestTimeout) // a proxy may keep a dead watch open
	defer cancel()
	query := only(c.node)
	query.Set("watch", "true")
	query.Set("resourceVersion", version)
	query.Set("timeoutSeconds", strconv.Itoa(int(length.Seconds())))
	events, err := s.open(ctx, storageAPI+"csinodes", query)
	if err != nil {
		return err
	}
	defer events.Close()

	// Not sooner, or an account that may list but not watch would flap between a view and an error.
	publish(view{known: true, csiNode: current})
	relay(events, publish)
	return nil
}

// relay publishes a watch's events, which come one to a line, up to the first that is no change.
func relay(events io.Reader, publish func(view)) {
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, maxObject)
	for lines.Scan() {
		var event struct {
			Type   string  `json:"type"`
			Object csiNode `json:"object"`
		}
		if json.Unmarshal(lines.Bytes(), &event) != nil {
			return
		}
		switch event.Type {
		case "ADDED", "MODIFIED":
			publish(view{known: true, csiNode: event.Object})
		case "DELETED":
			publish(view{known: true})
		default:
			return
		}
	}
}

func jitter(d time.Duration) time.Duration { return d + rand.N(d) }
