package registration

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket/watch"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// relinkDelay passes before a link that another process has removed is made again. The driver of a
// manifest with no link removes the endpoint and then binds it, and fails if the link is back in between.
const relinkDelay = 100 * time.Millisecond

// linkAction is what one pass does to the link at the endpoint.
type linkAction int

const (
	leaveLink linkAction = iota
	pointLink            // make it lead to our driver
	removeLink
	awaitLink // point it after relinkDelay
)

// decideLink holds the one rule about the link: a sidecar whose driver works points the link at
// that driver when it has the registration, or when nothing listens there. The first case that applies wins.
func decideLink(s state, seen observation) linkAction {
	standby := s.owner != ownerSelf && seen.path.Kind == regsocket.OtherSocket
	switch {
	case seen.link == link.OwnDead:
		// No file event tells the other pod's sidecar of a crash. The removal does.
		return removeLink
	case !seen.driverUp, standby && (!s.hasOwned || !seen.driverReady):
		return leaveLink
	case seen.link == link.Vacant && s.hasLinked && !seen.due(s.linkVacantSince.Add(relinkDelay)):
		return awaitLink
	case seen.link == link.Vacant:
		return pointLink
	case s.owner != ownerSelf, s.kubelet.result == resultAccepted && !seen.driverPassed():
		// Without an acceptance the kubelet is about to check the driver itself, and has to find ours.
		return leaveLink
	case seen.link == link.OtherLink && (!s.hasLinked || seen.followed), seen.link == link.OtherSocket && !s.hasLinked:
		// A standby never takes a link that works. Anyone else might take it again, so we report that and do not fight.
		return pointLink
	}
	return leaveLink
}

func (r *reconciler) link() link.Link {
	return link.Link{Path: r.overlay.Link, Driver: r.driver.Address}
}

func (r *reconciler) watchLink(ctx context.Context) {
	dir, name := filepath.Split(r.overlay.Link)
	r.tasks.Go(func() { watch.Dir(ctx, dir, func(changed string) bool { return changed == name }, r.wake.Raise) })
}

// keepLink carries out decideLink, and notes the result in seen. It returns why the link is wrong, and when to look again.
func (r *reconciler) keepLink(seen *observation) (_ *api.Problem, next time.Time) {
	s, l := r.socket, r.link()
	switch decideLink(s.state, *seen) {
	case removeLink:
		_ = l.Remove() // the driver's problem is the one to show, and a dead link is replaced like a missing one
	case awaitLink:
		return nil, s.linkVacantSince.Add(relinkDelay)
	case pointLink:
		if err := l.Point(); err != nil {
			return new(problem.New(api.EndpointLinkFailed, "%s cannot be linked to this pod's driver: %v", l.Path, err)), seen.now.Add(writeRetry)
		}
		seen.link, s.hasLinked, s.linkVacantSince = link.OwnDriver, true, time.Time{}
		r.history.Record("Linked", "pointed %s at this pod's driver", l.Path)
		l.RemoveDeadSockets()
	case leaveLink:
	}
	switch {
	case seen.link == link.OtherFile:
		return new(problem.New(api.EndpointLinkFailed, "%s is taken by a file that is neither a socket nor a link to one beside it; it was not changed", l.Path)), next
	case s.owner == ownerSelf && s.hasLinked && (seen.link == link.OtherLink || seen.link == link.OtherSocket):
		return new(problem.New(api.EndpointShared, "another process has taken %s from this pod's driver, and gets the kubelet's calls", l.Path).
			WithFix("Find the other pod that mounts this directory, such as the driver's controller, and give it a socket of its own. Then register the driver again.")), next
	}
	return nil, next
}

// linkWorks says whether the kubelet's calls reach the driver of the pod that has the registration, or in standby any driver.
func linkWorks(s state, seen observation) bool {
	return seen.link == link.Unused || seen.link == link.OwnDriver || s.owner == ownerPeer && (seen.link == link.OtherLink || seen.link == link.OtherSocket)
}

// closeLink follows the closing of the registration socket at path. A link that works stays for as long as the registration does.
func (r *reconciler) closeLink(path string) error {
	l := r.link()
	defer l.RemoveDeadSockets()
	_, err := os.Lstat(path)
	if found := l.Inspect(); found == link.Vacant || found == link.OwnDead || path != "" && errors.Is(err, fs.ErrNotExist) {
		return l.Remove()
	}
	return nil
}
