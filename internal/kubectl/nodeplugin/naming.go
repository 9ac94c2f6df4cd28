package nodeplugin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/sidecarlog"
)

const (
	// maxNameLogs limits the logs that are read for the sake of names, and samplePods those of one workload.
	maxNameLogs = 20
	samplePods  = 2
)

// assignNames finds the driver of each plugin. No object records it: only the driver knows its name.
// The sources are tried from the cheapest to the least reliable.
func (inv *Inventory) assignNames(ctx context.Context) {
	inv.indexDrivers()
	plugins := inv.plugins()
	unnamed := func() []*Plugin {
		inv.indexDrivers()
		return slices.DeleteFunc(slices.Clone(plugins), func(p *Plugin) bool { return p.Driver != "" })
	}

	for _, p := range unnamed() {
		p.Driver = inv.nameInSpec(p)
	}
	inv.nameByElimination(plugins)
	if rest := unnamed(); inv.needsNames() {
		inv.nameFromLogs(ctx, rest)
	}
	for _, p := range unnamed() {
		p.Driver = cmp.Or(p.domainName(), inv.nameByWords(p))
	}
	inv.indexDrivers()
}

// needsNames is false if the caller asks only about drivers whose pods have been found.
func (inv *Inventory) needsNames() bool {
	return len(inv.wanted) == 0 || slices.ContainsFunc(inv.wanted, func(name string) bool { return len(inv.drivers[name].pods) == 0 })
}

// nameInSpec returns the known driver that the most reliable clue names.
func (inv *Inventory) nameInSpec(p *Plugin) string {
	for _, names := range [][]string{p.clues.configured, p.clues.socketDir, p.clues.mentioned} {
		known := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" || inv.drivers[name] == nil })
		if slices.Sort(known); len(slices.Compact(known)) == 1 {
			return known[0]
		}
	}
	return ""
}

// nameByElimination uses a node where one ready sidecar and one CSINode entry are left over.
func (inv *Inventory) nameByElimination(plugins []*Plugin) {
	if !slices.ContainsFunc(plugins, func(p *Plugin) bool { return p.Driver == "" }) {
		return
	}
	podsOn := map[string][]*Pod{}
	for _, p := range plugins {
		for _, pod := range p.pods {
			podsOn[pod.node] = append(podsOn[pod.node], pod)
		}
	}
	for _, node := range inv.Nodes() {
		entries := slices.Clone(node.Drivers)
		var unnamed []*Pod
		for _, pod := range podsOn[node.Name] {
			entries = slices.DeleteFunc(entries, func(name string) bool { return name == pod.plugin.Driver })
			if pod.plugin.Driver == "" {
				unnamed = append(unnamed, pod)
			}
		}
		if len(entries) == 1 && len(unnamed) == 1 && unnamed[0].ready {
			unnamed[0].plugin.Driver = entries[0]
		}
	}
}

// nameFromLogs reads the start of a log, where both sidecars write the name.
func (inv *Inventory) nameFromLogs(ctx context.Context, plugins []*Plugin) {
	// A workload with no sidecar may be anything, so it is of interest only while a driver lacks a workload.
	unexplained := slices.ContainsFunc(inv.Drivers(), func(d *Driver) bool { return d.Workloads == nil })
	plugins = slices.DeleteFunc(plugins, func(p *Plugin) bool { return p.logRead || !p.sidecar && !unexplained })
	plugins = plugins[:min(len(plugins), (maxNameLogs-inv.logReads)/samplePods)]
	inv.logReads += len(plugins) * samplePods

	cluster.ForEach(plugins, func(p *Plugin) {
		if w := p.Workload; p == w.plugins[0] && len(p.pods) == 0 && w.selector != nil {
			query := w.podQuery()
			query.Fields, query.Limit = "status.phase=Running", samplePods
			inv.readPods(ctx, query)
		}
	})
	cluster.ForEach(plugins, func(p *Plugin) {
		p.logRead = true
		pods := slices.SortedStableFunc(slices.Values(p.pods), func(a, b *Pod) int { return compareBool(b.ready, a.ready) })
		for _, pod := range pods[:min(len(pods), samplePods)] {
			log, _ := inv.reader.Log(ctx, cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: pod.registrar}) // the reader records the gap
			if name := sidecarlog.Read(log).Driver; name != "" && driverNamePattern.FindString(name) == name {
				// The library also registers DRA drivers, which have no CSIDriver or CSINode entry.
				if p.sidecar || inv.drivers[name] != nil {
					p.Driver = name
				}
				return
			}
		}
	})
}

// domainName returns a setting or a directory that has the form of a driver's name, although no object has that name.
func (p *Plugin) domainName() string {
	for _, name := range slices.Concat(p.clues.configured, p.clues.socketDir) {
		if p.sidecar && strings.Contains(name, ".") && driverNamePattern.FindString(name) == name {
			return name
		}
	}
	return ""
}

// commonWords say nothing about which driver is meant.
var commonWords = []string{"csi", "k8s", "com", "org", "net", "dev", "storage", "driver", "plugin", "node", "cloud", "example", "kubernetes"}

// nameByWords returns the one driver that shares the most words with the plugin, as
// nfs.csi.k8s.io does with csi-nfsplugin. It is the last resort, for a plugin that has no log.
func (inv *Inventory) nameByWords(p *Plugin) string {
	description := strings.ToLower(p.clues.description)
	// A DRA driver has the same mounts, and shares a word such as "aws" with its vendor's unused CSIDriver.
	if !p.sidecar && !strings.Contains(description, "csi") {
		return ""
	}
	name, top := "", 0
	for _, d := range inv.Drivers() {
		// A driver that has a workload can have a second one for another operating system, which has no pods here.
		if d.Workloads != nil && (len(p.pods) > 0 || !p.sidecar) {
			continue
		}
		score := 0
		for _, word := range strings.FieldsFunc(strings.ToLower(d.Name), func(r rune) bool { return r == '.' || r == '-' }) {
			if len(word) > 2 && !slices.Contains(commonWords, word) && strings.Contains(description, word) {
				score++
			}
		}
		if score > top {
			name, top = d.Name, score
		} else if score == top {
			name = ""
		}
	}
	return name
}
