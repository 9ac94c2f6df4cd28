package migrate

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

var (
	// removal matches a shell command that deletes files, and captures its arguments.
	removal = regexp.MustCompile(`\b(?:rm|rmdir|unlink|del)\s([^;&|\n]*)`)
	// managerName matches the value of a managed-by label that an operator or a cloud provider has set.
	managerName = regexp.MustCompile(`(?i)operator|manager$|^(eks|aks)$`)
)

func (c *container) hookCommand(hook string) []string {
	return texts(c.Items("lifecycle", hook, "exec", "command"))
}

func (w *workload) warnOfCleanupHook() {
	for _, c := range w.containers {
		for _, target := range c.removedBy(c.hookCommand("preStop")) {
			if slices.ContainsFunc(w.sidecars, func(s *sidecar) bool { return s.needs(c, target) }) {
				w.warn("the preStop hook of %s removes %s, which breaks the unmounts while the pod stops; "+
					"remove that hook, since the sidecar cleans up after itself", c.name(), target)
				return
			}
		}
	}
}

// removedBy returns the paths that a command of the container deletes.
func (c *container) removedBy(command []string) (targets []string) {
	expand := c.expander()
	script := os.Expand(expand(strings.Join(command, " ")), func(name string) string { return expand("$(" + name + ")") })
	for _, match := range removal.FindAllStringSubmatch(strings.NewReplacer(`"`, "", "'", "").Replace(script), maxEntries) {
		targets = append(targets, strings.Fields(match[1])...)
	}
	return slices.DeleteFunc(targets[:min(len(targets), maxEntries)], func(word string) bool { return !strings.ContainsAny(word, `/\`) })
}

// needs reports whether a container's path is in the kubelet's registry, or holds the driver's socket. The socket alone does
// not count: most drivers remove it when they exit.
func (s *sidecar) needs(c *container, target string) bool {
	location := c.locate(strings.TrimSuffix(target, "*"))
	registry := s.locate(cmp.Or(s.flags().value("plugin-registration-path"), "/registration"))
	return strings.HasSuffix(location, "-reg.sock") || isWithin(location, registry) || isWithin(path.Dir(s.locate(s.driverAddress())), location)
}

func (w *workload) warnOfLiveObject() {
	isLive, owners := w.Text("metadata", "uid") != "", w.Items("metadata", "ownerReferences")
	release := w.Text("metadata", "annotations", "meta.helm.sh/release-name")
	const setOperatorImage = "and will revert this change; set the registrar's image in the operator's settings instead"
	switch manager := w.manager(); {
	case len(owners) > 0 && w.Text("kind") == "Pod":
		w.warn("%s owns this pod; migrate that object instead", nameOf(owners[0]))
	case len(owners) > 0:
		w.warn("the operator of %s owns this object, %s", nameOf(owners[0]), setOperatorImage)
	case isLive && manager != "":
		w.warn("%s manages this object, %s, if it has such a setting", manager, setOperatorImage)
	case release != "":
		w.warn("the Helm release %s manages this object, and its next upgrade will not revert this change cleanly: "+
			"Helm 3 brings back upstream's image with our probes, so the pod is never ready, and Helm 4 fails on a conflict; "+
			"run helm upgrade with the post-renderer instead", release)
	case isLive && w.hasNewObjects:
		w.warn("this object was read from a cluster: create the new objects with kubectl apply -l %s=%s, "+
			"and then send it back with kubectl replace, because kubectl apply may keep the old container and port", createdByLabel, createdBy)
	case isLive:
		// kubectl apply removes only what an earlier kubectl apply has added.
		w.warn("this object was read from a cluster: send it back with kubectl replace, because kubectl apply may keep the old container and port")
	}
}

func nameOf(owner manifest.Node) string { return owner.Text("kind") + " " + owner.Text("name") }

// manager names an operator that marks its objects with a label in place of an owner reference.
func (w *workload) manager() string {
	labels := w.Get("metadata", "labels")
	if labels.Text("addonmanager.kubernetes.io/mode") == "Reconcile" {
		return "the cluster's add-on manager"
	}
	for _, key := range labels.Keys() {
		if strings.HasSuffix(strings.ReplaceAll(key, "-", ""), "/managedby") && managerName.MatchString(labels.Text(key)) {
			return labels.Text(key)
		}
	}
	return ""
}
