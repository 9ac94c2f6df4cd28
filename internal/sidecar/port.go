package sidecar

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"syscall"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/driverhttp"
	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// port is a TCP port for probes or metrics.
type port struct {
	address string
	handler http.Handler
	// probeTimeout is the longest that the handler waits for the driver.
	probeTimeout time.Duration
	// hostsFile tells which network the pod has. It is empty if the kubelet does not probe this port.
	hostsFile string
	// report replaces the port's problems.
	report func(...api.Problem)
	// onListen may be nil.
	onListen func(net.Addr)
}

// serve keeps the port up until ctx ends. It may be taken for a while, as it is during a surge update with hostNetwork.
func (p port) serve(ctx context.Context) {
	const timeToWrite, askInterval = 10 * time.Second, 10 * time.Second
	var (
		owner   string
		askedAt time.Time
	)
	listen := func() (net.Listener, error) { return httpserver.ListenTCP(ctx, p.address) }
	httpserver.KeepServing(ctx, listen, p.handler, p.probeTimeout+timeToWrite, func(address net.Addr, err error) {
		switch {
		case isAddressInUse(err):
			if time.Since(askedAt) >= askInterval {
				owner, askedAt = describeOwner(ctx, p.address), time.Now()
			}
			p.report(problem.New(api.PortInUse, "%s is in use, so requests to it are answered by %s", p.address, owner))
		case err != nil:
			p.report(problem.New(api.PortInUse, "probes and metrics are not being served: %v", err))
		default:
			klog.FromContext(ctx).Info("Serving HTTP", "address", address.String())
			p.report(p.checkReachable(address)...)
			if p.onListen != nil {
				p.onListen(address)
			}
		}
	})
}

func isAddressInUse(err error) bool {
	const winsockAddressInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, winsockAddressInUse)
}

// describeOwner asks the process that has a local port who it is. It asks for /livez, because
// /healthz would make node-driver-registrar or livenessprobe call its driver.
func describeOwner(ctx context.Context, address string) string {
	const unknown, maxNameLen = "another process", 320
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://localhost"+api.PathLivez, nil)
	if err != nil {
		return unknown
	}
	response, err := (&http.Transport{
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: 8 << 10,
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", address) // without a host, Go dials this machine
		},
	}).RoundTrip(request)
	if err != nil {
		return unknown
	}
	defer response.Body.Close()
	switch name := response.Header.Get(driverhttp.NameHeader); name {
	case "":
		return "another HTTP server, such as another pod's livenessprobe or node-driver-registrar"
	case driverhttp.UnknownName:
		return "another sidecar, which is still waiting for its driver"
	default:
		return fmt.Sprintf("another sidecar, for the driver %q", text.Clip(name, maxNameLen))
	}
}

// checkReachable warns of a port that the kubelet's probes cannot connect to.
func (p port) checkReachable(address net.Addr) []api.Problem {
	if tcp, ok := address.(*net.TCPAddr); !ok || !tcp.IP.IsLoopback() || !hasPodNetwork(p.hostsFile) {
		return nil
	}
	return []api.Problem{problem.New(api.PortOnLoopback,
		"the HTTP port is on the loopback address %s in a pod without hostNetwork, so the kubelet's httpGet probes cannot connect to it", address)}
}

// hasPodNetwork reports whether this is a pod without hostNetwork. Only such a pod's hosts file starts with this line.
func hasPodNetwork(hostsFile string) bool {
	file, err := os.Open(hostsFile)
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	return lines.Scan() && lines.Text() == "# Kubernetes-managed hosts file."
}

// systemHostsFile is where the kubelet mounts the pod's hosts file.
func systemHostsFile() string {
	if runtime.GOOS == "windows" {
		return `C:\Windows\System32\drivers\etc\hosts`
	}
	return "/etc/hosts"
}
