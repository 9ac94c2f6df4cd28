package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func disruptionBudget(name, spec, status string) string {
	return fmt.Sprintf("kind: PodDisruptionBudget\nmetadata: {name: %s, namespace: shop, generation: 1}\nspec: {selector: {}, %s}\nstatus: {%s}", name, spec, status)
}

// The rows are the branches of the API server's eviction subresource.
func TestEviction(t *testing.T) {
	const (
		spent   = "observedGeneration: 1, currentHealthy: 2, desiredHealthy: 2"
		short   = "observedGeneration: 1, currentHealthy: 1, desiredHealthy: 2"
		allowed = "observedGeneration: 1, disruptionsAllowed: 1"
	)
	one := func(spec, status string) []string { return []string{disruptionBudget("guard", spec, status)} }
	two := append(one("", allowed), disruptionBudget("second", "", allowed))
	for name, test := range map[string]struct {
		pod     string
		budgets []string
		refusal string
	}{
		"allowed":                    {running, one("", allowed), ""},
		"spent":                      {running, one("", spent), "shop/guard allows no eviction: the number of healthy pods must stay at 2, and is 2"},
		"not processed":              {running, one("", "disruptionsAllowed: 1"), "has not been processed"},
		"not counted":                {running, one("", "observedGeneration: 1, conditions: [{type: DisruptionAllowed, reason: SyncFailed, message: no scale}]"), "no scale"},
		"unready, others healthy":    {notReady, one("", spent), ""},
		"unready, others not":        {notReady, one("", short), "unhealthyPodEvictionPolicy: AlwaysAllow"},
		"unready, none asked for":    {notReady, one("", "observedGeneration: 1"), "allows no eviction"},
		"unready and always allowed": {notReady, one("unhealthyPodEvictionPolicy: AlwaysAllow", short), ""},
		"ready and always allowed":   {running, one("unhealthyPodEvictionPolicy: AlwaysAllow", short), "allows no eviction"},
		"two budgets":                {running, two, "can never be evicted, because more than one PodDisruptionBudget selects it: shop/guard, shop/second"},
		"two budgets, unready":       {notReady, two, "can never be evicted"},
		"two budgets, ended":         {"{phase: Succeeded}", two, ""},
		"two budgets, pending":       {"{phase: Pending}", two, ""},
		"another namespace":          {running, []string{strings.Replace(one("", spent)[0], "shop", "other", 1)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAPIServer(t, slices.Concat(healthy("a"), test.budgets, []string{appPod("a", "emptyDir: {}", test.pod)})...)
			status := min(len(test.refusal), 1)
			s.runAndReplay("why", "node/a", "--drain").expect(status, test.refusal)
			s.run("why", "node/a").expect(0)
			s.put(nodeObject("a", "linux", "spec: {taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule, timeAdded: "+ago(0)+"}]}"))
			s.runAndReplay("why", "node/a").expect(status, test.refusal)
		})
	}
}

func TestDrain(t *testing.T) {
	limited := func(node string, count int) string {
		return strings.Replace(csiNode(node, disk), disk, fmt.Sprintf("%s, allocatable: {count: %d}", disk, count), 1)
	}
	// another is a second pod with a volume of its own.
	another := func(node, volume string) []string {
		rename := strings.NewReplacer("name: db", "name: web", "claimName: data", "claimName: other", "name: data, namespace", "name: other, namespace", "-1", "-2")
		return []string{rename.Replace(appPod(node, usesClaim, running)), rename.Replace(boundClaim), rename.Replace(volume)}
	}
	withSpec := func(line string) string { return appPod("a", usesClaim, running) + "\n  " + line }
	for name, test := range map[string]struct {
		objects []string // added to a cluster where a and b are in the zone x, c is in z, and shop/db runs on a with a volume in x
		nodes   string
		denied  []string
		status  int
		texts   []string
	}{
		"passes":            {texts: []string{"No budget, volume or driver would hold up the drain"}},
		"alone in its zone": {objects: []string{zoneNode("b", "z", "")}, status: 1, texts: []string{"Pod shop/db: VolumeAffinityConflict", "pv-1 needs a node with example.com/zone=x"}},
		"a zone label alone": {
			objects: []string{with(diskVolume, "labels: {topology.kubernetes.io/zone: x__y}"),
				nodeObject("b", "linux, topology.kubernetes.io/zone: z", ""), nodeObject("c", "linux, topology.kubernetes.io/zone: z", "")},
			status: 1, texts: []string{"VolumeAffinityConflict"},
		},
		"the claim is lost":          {objects: []string{strings.Replace(boundClaim, "Bound", "Lost", 1)}, status: 1, texts: []string{"would not get its volume again"}},
		"the claim is being deleted": {objects: []string{deleted(boundClaim, 0)}, status: 1, texts: []string{"would not get its volume again"}},
		"the whole zone":             {nodes: "node -l example.com/zone=x", status: 1, texts: []string{"VolumeAffinityConflict"}},
		"two nodes":                  {nodes: "node/a node/c"},
		"other is cordoned":          {objects: []string{zoneNode("b", "x", "spec: {unschedulable: true}")}, status: 1, texts: []string{"b is cordoned"}},
		"other is down":              {objects: []string{zoneNode("b", "x", nodeIsDown)}, status: 1, texts: []string{"b is not Ready"}},
		"other is tainted":           {objects: []string{zoneNode("b", "x", "spec: {taints: [{key: gpu, effect: NoSchedule}]}")}, status: 1, texts: []string{"b has the taint gpu"}},
		"taint is tolerated": {
			objects: []string{zoneNode("b", "x", "spec: {taints: [{key: gpu, effect: NoSchedule}]}"), withSpec("tolerations: [{key: gpu, operator: Exists}]")},
		},
		"other is not selected": {objects: []string{withSpec("nodeSelector: {fast: disks}")}, status: 1, texts: []string{"b does not match its nodeSelector"}},
		"other has no driver":   {objects: []string{csiNode("b")}, status: 1, texts: []string{"DriverNotRegistered", "works on no other node"}},
		"other is full":         {objects: append(another("b", diskVolume), limited("b", 1)), status: 1, texts: []string{"Pod shop/db: VolumeLimitReached"}},
		"a volume is still attached there": {
			objects: append(another("c", diskVolume), limited("b", 1),
				"kind: VolumeAttachment\nmetadata: {name: left}\nspec: {nodeName: b, attacher: "+disk+", source: {persistentVolumeName: pv-2}}"),
			status: 1, texts: []string{"VolumeLimitReached"},
		},
		"room for one of two": {objects: append(another("a", zoneVolume("x")), limited("b", 1)), status: 1, texts: []string{"VolumeLimitReached"}},
		"room for both":       {objects: append(another("a", zoneVolume("x")), diskVolume, limited("b", 1), limited("c", 1))},
		"generic volume":      {objects: []string{zoneNode("b", "z", ""), appPod("a", "ephemeral: {}", running), strings.Replace(boundClaim, "data", "db-data", 1)}},
		"a DaemonSet's pod": {
			objects: []string{zoneNode("b", "z", ""), with(appPod("a", usesClaim, running), "ownerReferences: [{kind: DaemonSet, name: logs, controller: true}]")},
		},
		"driver is down":           {objects: []string{diskPod("a", crashing("driver"))}, status: 1, texts: []string{"UnmountNeedsDriver", "would hang"}},
		"nothing uses that driver": {objects: []string{diskPod("a", crashing("driver")), appPod("a", "emptyDir: {}", running)}},
		"driver is evicted too": {
			objects: []string{strings.Replace(diskPod("a", running), "kind: DaemonSet", "kind: StatefulSet", 1)}, status: 1, texts: []string{"would also evict kube-system/disk-a"},
		},
		"node is down":           {objects: []string{zoneNode("a", "x", nodeIsDown)}, status: 1, texts: []string{"KubeletSilent"}},
		"other nodes are hidden": {denied: []string{"list nodes"}, status: 2, texts: []string{"!stranded"}},
		"budgets are hidden":     {denied: []string{"list poddisruptionbudgets"}, status: 2, texts: []string{"Missing permission"}},
		"volumes are hidden":     {denied: []string{"get persistentvolumes"}, status: 2, texts: []string{"Missing permission"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAPIServer(t, slices.Concat(healthy("a", "b", "c"), []string{
				zoneNode("a", "x", ""), zoneNode("b", "x", ""), zoneNode("c", "z", ""), appPod("a", usesClaim, running), boundClaim, zoneVolume("x"),
			}, test.objects)...)
			s.denied = test.denied
			s.runAndReplay(strings.Fields("why --drain "+cmp.Or(test.nodes, "node/a"))...).expect(test.status, test.texts...)
		})
	}
}

func TestDrainNeedsNodes(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, healthy("a")...)
	for args, text := range map[string]string{
		"":             "--drain needs nodes",
		"node/a pod/b": "--drain needs nodes",
		"node/b":       "there is no node b",
		"node -l a=b":  "there is no node with the labels a=b",
	} {
		s.run(strings.Fields("why --drain "+args)...).expect(2, text)
	}
}
