package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A mirror reads logBurst logs at once, and from then on one for each logInterval.
	logBurst    = 100
	logInterval = 2 * time.Second
	// maxLogTime is for all logs of one view, so that kubelets that are down do not delay the other findings.
	maxLogTime = 2 * logTimeout
	// logPatience is how long rules must keep asking for a log before it is read with no new finding.
	// They also ask about pods that are only starting, which in a busy cluster would use up the limit.
	logPatience = 30 * time.Second
	// logLifetime ends the use of kept lines, since a sidecar can go from one problem to another while its pod stays the same.
	logLifetime = 10 * time.Minute
	// logErrorLifetime is shorter, since a kubelet comes back and a permission is granted.
	logErrorLifetime = time.Minute
)

var errLogLimit = errors.New("the limit on reading logs is reached, so this log is read later")

// logCache keeps logs from one view of a mirror to the next. Like a saved file, it keeps only the lines that rules picked.
type logCache struct {
	limiter *rate.Limiter

	mu      sync.Mutex
	entries map[LogQuery]*cachedLog
	// urgent is true for the view that explains a new finding.
	urgent bool
}

type cachedLog struct {
	text string
	err  error
	// podVersion is the pod's resourceVersion, which changes when a container restarts or its readiness changes.
	podVersion string
	expires    time.Time
	// reused is true once a view has used the entry in place of the log. questions is how often the last view picked from it.
	reused    bool
	questions int
	// insufficient is true once a view has asked the kept lines more than the view before it did, or got no answer.
	insufficient bool
}

func newLogCache() *logCache {
	return &logCache{limiter: rate.NewLimiter(rate.Every(logInterval), logBurst), entries: map[LogQuery]*cachedLog{}}
}

func (c *logCache) read(ctx context.Context, from source, query LogQuery, podVersion string) (string, error) {
	c.mu.Lock()
	entry := c.entries[query]
	if entry == nil && !c.urgent && !query.Start { // the start of a log has the driver's name, which every sweep needs
		entry = &cachedLog{podVersion: podVersion, expires: time.Now().Add(logPatience)}
		c.entries[query] = entry
	}
	c.mu.Unlock()
	current := entry != nil && entry.podVersion == podVersion && time.Now().Before(entry.expires)
	switch {
	case !current && ctx.Err() == nil && c.limiter.Allow():
	case entry == nil:
		return "", errLogLimit
	default: // past the limit, old lines keep a finding's code from changing back and forth
		entry.reused = true
		return entry.text, entry.err
	}

	log, err := from.log(ctx, query)
	entry = &cachedLog{err: err, podVersion: podVersion, expires: time.Now().Add(logLifetime)}
	if err != nil {
		entry.expires = time.Now().Add(logErrorLifetime)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[query] = entry
	return log, err
}

// keep fills the entries with the lines that the view used, and drops those that it did not ask for.
func (c *logCache) keep(view *View) {
	c.urgent = false
	maps.DeleteFunc(c.entries, func(query LogQuery, entry *cachedLog) bool {
		log := view.logs[query]
		if log == nil {
			return true
		}
		var text strings.Builder
		for _, i := range slices.Sorted(maps.Keys(log.used)) {
			text.WriteString(log.lines[i] + "\n")
		}
		entry.insufficient = entry.reused && (entry.insufficient || log.unanswered || log.questions > entry.questions)
		entry.text, entry.questions = text.String(), log.questions
		return false
	})
}

func (c *logCache) expireInsufficient() bool {
	for _, entry := range c.entries {
		if entry.insufficient && entry.err == nil {
			entry.expires, c.urgent = time.Time{}, true
		}
	}
	return c.urgent
}
