package keep

import (
	"bufio"
	"os"
	"strings"
	"time"
)

// PodStarted returns a time just before the first container of this pod started, or the zero time outside a pod.
// It is the same in each of the pod's containers, and after a container's restart.
func PodStarted() time.Time { return podStarted("/etc/hosts", "/etc/hostname") }

func podStarted(hostsFile, hostnameFile string) time.Time {
	hosts, err := os.Open(hostsFile)
	if err != nil {
		return time.Time{}
	}
	defer hosts.Close()
	if lines := bufio.NewScanner(hosts); !lines.Scan() || !strings.HasPrefix(lines.Text(), "# Kubernetes-managed hosts file") {
		return time.Time{}
	}
	// The kubelet creates this file for the first container that needs it, and rewrites it in place for each later one.
	started := birthTime(hostsFile)
	// The runtime writes this one for the pod's sandbox, also with hostNetwork. That is earlier, unless the sandbox was replaced.
	if hostname, err := os.Stat(hostnameFile); err == nil && (started.IsZero() || hostname.ModTime().Before(started)) {
		return hostname.ModTime()
	}
	return started
}
