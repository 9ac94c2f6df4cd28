package migrate

import (
	"errors"
	"fmt"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/text"
)

// migrate edits the objects, and returns the lines that tell the user what changed. Its error
// lists every workload that cannot be converted.
func migrate(objects []manifest.Object, image string, f features) (report []string, err error) {
	in := newInput(objects)
	var errs []error
	reject := func(w *workload, err error) {
		errs = append(errs, errors.New(text.Printable(fmt.Sprintf("cannot migrate %s: %v", w, err))))
	}
	for _, w := range in.workloads {
		if err := w.findSidecars(); err != nil {
			w.sidecars = nil
			reject(w, err)
		}
		for _, s := range w.sidecars {
			for _, dir := range s.registrationDirs() {
				in.registrationDirs[dir] = true
			}
		}
	}

	found := false
	for _, w := range in.workloads {
		if err := w.convert(in, image, f); err != nil {
			reject(w, err)
		}
		found = found || len(w.sidecars) > 0
		report = append(report, w.report()...)
	}
	if !found {
		report = append(report, "warning: found no node-driver-registrar container; the input is unchanged")
	}
	return report, errors.Join(errs...)
}

func (w *workload) convert(in *input, image string, f features) error {
	if len(w.sidecars) == 0 {
		return nil
	}
	if f.surge {
		if err := w.enableSurge(); err != nil {
			return err
		}
	}
	for _, s := range w.sidecars {
		if err := s.convert(in, image, f); err != nil {
			return fmt.Errorf("container %s: %w", s.name(), err)
		}
	}
	if err := w.checkFUSE(f.allowFUSERestart); err != nil {
		return err
	}
	if w.surges() {
		if err := w.checkOverlap(); err != nil {
			return fmt.Errorf("%w; or %s", err, withoutSurge)
		}
	}
	if w.Changed() {
		w.warnOfCleanupHook()
		w.warnOfLiveObject()
	}
	return nil
}

// convert turns one registrar, and its livenessprobe if it has one, into our sidecar.
// The features come after the plain conversion, so adding one in a second run gives the same result.
func (s *sidecar) convert(in *input, image string, f features) error {
	s.setImage(image)
	if err := s.removeHooks(); err != nil {
		return err
	}
	s.removeDeadFlags()
	if s.livenessprobe != nil {
		if err := s.replaceLivenessprobe(in); err != nil {
			return err
		}
	}
	s.setVolumeLimitFlag(in)
	s.addProbes()
	s.setLifecycleFlags()
	if err := s.enable(in, f); err != nil {
		return err
	}
	if s.pod.surges() {
		if err := s.prepareForSurge(in); err != nil {
			return fmt.Errorf("%w; or %s", err, withoutSurge)
		}
	}
	s.checkMemoryLimit()
	return s.checkFlags()
}
