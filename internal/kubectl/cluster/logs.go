package cluster

import (
	"fmt"
	"strings"
	"sync"
)

// maxLogs limits the logs that one report reads.
const maxLogs = 200

// LogQuery selects the end of one container's log.
type LogQuery struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Container string `json:"container"`
	// Previous selects the container's last run before the current one.
	Previous bool `json:"previous,omitempty"`
	// Start selects the start of the log in place of its end.
	Start bool `json:"start,omitempty"`
}

type logResult struct {
	once  sync.Once
	lines []string
	err   error
	// used marks the lines that were picked. A log can hold secrets, so only those are saved.
	used map[int]bool
	// questions counts the picks, and unanswered is true if one of them found no line.
	questions  int
	unanswered bool
}

// Log returns the lines whose indexes pick gives. Each starts with an RFC 3339 time and a space.
// There are none if the container has no such log.
func (v *View) Log(query LogQuery, pick func(lines []string) []int) ([]string, error) {
	v.mu.Lock()
	r := v.logs[query]
	if r == nil && len(v.logs) < maxLogs {
		r = &logResult{used: map[int]bool{}}
		v.logs[query] = r
	}
	v.mu.Unlock()
	if r == nil {
		return nil, v.failed("read more logs", "", fmt.Errorf("one report reads at most %d. Ask about fewer objects", maxLogs))
	}

	r.once.Do(func() {
		var log string
		log, r.err = v.source.log(v.ctx, query)
		r.lines = strings.FieldsFunc(log, func(c rune) bool { return c == '\n' })
		for i, line := range r.lines {
			r.lines[i] = mask(line)
		}
	})
	if r.err != nil {
		return nil, v.failed("get pods/log", query.Namespace, r.err)
	}
	indexes := pick(r.lines)
	v.mu.Lock()
	defer v.mu.Unlock()
	r.questions++
	r.unanswered = r.unanswered || len(indexes) == 0
	var picked []string
	for _, i := range indexes {
		picked, r.used[i] = append(picked, r.lines[i]), true
	}
	return picked, nil
}
