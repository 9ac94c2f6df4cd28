package plugins

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	translation "k8s.io/csi-translation-lib"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/sidecarlog"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// maxNameLogs limits the logs that are read for the sake of names, and samplePods those of one workload.
	maxNameLogs = 20
	samplePods  = 2
)

// assignNames finds the driver of each plugin. No object records it: only the driver knows its name.
// The sources are tried from the cheapest to the least reliable.
func (inv *Inventory) assignNames() {
	inv.indexDrivers()
	plugins := inv.plugins()
	unnamed := func() []*Plugin {
		inv.indexDrivers()
		return slices.DeleteFunc(slices.Clone(plugins), func(p *Plugin) bool { return p.Driver != "" })
	}

	for _, p := range unnamed() {
		p.Driver = inv.nameInSpec(p.clues)
	}
	inv.nameByElimination(plugins)
	if rest := unnamed(); inv.needsNames() {
		inv.nameFromLogs(rest)
	}
	for _, p := range unnamed() {
		if p.sidecar {
			p.Driver = domainName(slices.Concat(p.clues.configured, p.clues.socketDir))
		}
		p.Driver = cmp.Or(p.Driver, inv.nameByWords(p))
	}
	inv.indexDrivers()
}

// needsNames is false if the caller asks only about drivers whose pods have been found.
func (inv *Inventory) needsNames() bool {
	return len(inv.wanted) == 0 || slices.ContainsFunc(inv.wanted, func(name string) bool { return len(inv.Named(name)[0].pods) == 0 })
}

// nameInSpec returns the known driver that the most reliable clue names.
func (inv *Inventory) nameInSpec(c clues) string {
	for _, names := range [][]string{c.configured, c.socketDir, c.mentioned} {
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
			if p.pluginType == api.CSIPlugin {
				podsOn[pod.node] = append(podsOn[pod.node], pod)
			}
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
func (inv *Inventory) nameFromLogs(plugins []*Plugin) {
	// A workload with no sidecar may be anything, so it is of interest only while a driver lacks a workload.
	unexplained := slices.ContainsFunc(inv.Drivers(), func(d *Driver) bool { return d.Workloads == nil })
	plugins = slices.DeleteFunc(plugins, func(p *Plugin) bool { return p.logRead || !p.sidecar && !unexplained })
	plugins = plugins[:min(len(plugins), (maxNameLogs-inv.logReads)/samplePods)]
	inv.logReads += len(plugins) * samplePods

	var samples []cluster.Query
	for _, p := range plugins {
		if w := p.Workload; p == w.plugins[0] && len(p.pods) == 0 && w.selector != nil {
			query := w.podQuery()
			query.Field, query.Value, query.Limit = cluster.PodPhase, string(corev1.PodRunning), samplePods
			samples = append(samples, query)
		}
	}
	inv.readPods(samples...)
	cluster.ForEach(plugins, func(p *Plugin) {
		p.logRead = true
		pods := slices.SortedStableFunc(slices.Values(p.pods), func(a, b *Pod) int { return compareBool(b.ready, a.ready) })
		for _, pod := range pods[:min(len(pods), samplePods)] {
			query := cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: pod.registrar, Start: true}
			log, _ := inv.view.Log(query, sidecarlog.Relevant) // the view records the gap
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

// domainName returns the first value that has the form of a driver's name, although no object has that name.
func domainName(values []string) string {
	for _, name := range values {
		if strings.Contains(name, ".") && driverNamePattern.FindString(name) == name {
			return name
		}
	}
	return ""
}

// commonWords say nothing about which driver is meant.
var commonWords = []string{"csi", "k8s", "com", "org", "net", "dev", "storage", "driver", "plugin", "node", "cloud", "example",
	"kubernetes"}

// nameByWords returns the one driver that shares the most words with the plugin, as
// nfs.csi.k8s.io does with csi-nfsplugin. It is the last resort, for a plugin that has no log.
func (inv *Inventory) nameByWords(p *Plugin) string {
	description := strings.ToLower(p.clues.description)
	// A DRA driver has the same mounts, and shares a word such as "aws" with its vendor's unused CSIDriver.
	if !p.sidecar && !strings.Contains(description, "csi") {
		return ""
	}
	// A driver that has a workload can have a second one for another operating system, which has no pods here.
	return mostWords(description, slices.DeleteFunc(inv.Drivers(), func(d *Driver) bool {
		return d.Type != api.CSIPlugin || d.Workloads != nil && (len(p.pods) > 0 || !p.sidecar)
	}))
}

// mostWords returns the one driver whose name shares the most words with a description in lower case.
func mostWords(description string, drivers []*Driver) string {
	name, top := "", 0
	for _, d := range drivers {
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

// Similar returns the running driver whose name differs from this one by no more than a typing mistake, or "".
func (inv *Inventory) Similar(name string) string {
	if translation.New().IsMigratedCSIDriverByName(name) {
		return "" // Kubernetes itself has this name, for in-tree volumes
	}
	closest, least := "", 3
	for _, d := range inv.Drivers() {
		if distance := editDistance(strings.ToLower(name), strings.ToLower(d.Name)); d.Name != name && (d.Workloads != nil || d.Nodes > 0) && distance < least {
			closest, least = d.Name, distance
		}
	}
	return closest
}

// editDistance is the Levenshtein distance.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
