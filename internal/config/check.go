package config

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/registrar/registrar/internal/paths"
	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/pkg/api"
)

func (r *rawConfig) checkType(env Environment) error {
	kind, err := plugin.KindOf(r.Type)
	if err != nil {
		return blame("plugin-type", err)
	}
	r.Type = cmp.Or(r.Type, api.CSIPlugin)
	traits := kind.Traits()

	switch nameErr := kind.CheckName(r.Name); {
	case traits.TellsName && r.Name != "":
		return refuse("plugin-name", "a %s is asked for its name: drop this flag, or set --plugin-type", r.Type)
	case !traits.TellsName && r.Name == "":
		return refuse("plugin-name", "it is required, since a %s cannot be asked for its name", r.Type)
	case !traits.TellsName && nameErr != nil:
		return refuse("plugin-name", "Kubernetes refuses %q: %w", r.Name, nameErr)
	}
	for _, name := range []string{"track-node-info", "track-volume-limit", "watch-csinode"} {
		if r.given[name] && !traits.HasNodeInfo {
			return refuse(name, "it is for CSI drivers, and means nothing for a %s: drop it", r.Type)
		}
	}

	if r.versions != "" {
		for version := range strings.SplitSeq(r.versions, ",") {
			if version = strings.TrimSpace(version); version == "" {
				return refuse("supported-versions", "%q has an empty entry: drop the extra comma", r.versions)
			}
			r.Versions = append(r.Versions, version)
		}
	}
	return nil
}

func (r *rawConfig) checkPaths(rules paths.Rules) (err error) {
	if r.Endpoint, err = rules.Endpoint(r.Endpoint); err != nil {
		return blame("kubelet-registration-path", err)
	}
	if r.Type == api.DevicePlugin && strings.Contains(strings.ReplaceAll(r.Endpoint, `\`, "/"), "/kubelet/device-plugins/") {
		r.Warnings = append(r.Warnings, "the kubelet deletes every socket in its device-plugins directory when it starts: move --kubelet-registration-path, for example under <kubelet root>/plugins")
	}

	addressFlag := "csi-address"
	switch {
	case r.given["plugin-address"] && r.given["csi-address"] && r.pluginAddress != r.Address:
		return refuse("plugin-address", "it is another name for --csi-address, and the two differ: give only one")
	case r.given["plugin-address"]:
		addressFlag, r.Address = "plugin-address", r.pluginAddress
	case !r.given["csi-address"] && r.Type != api.CSIPlugin:
		r.Address = r.Endpoint
	}
	if r.Address, _, err = rules.Address(r.Address); err != nil {
		return blame(addressFlag, err)
	}

	if r.RegistryDir, err = rules.Local(r.RegistryDir); err != nil {
		return blame("plugin-registration-path", err)
	}
	if r.SocketName != "" {
		if err := rules.CheckSocketName(r.SocketName); err != nil {
			return blame("registration-socket-name", err)
		}
	}
	return r.checkAdminSocket(rules)
}

func (r *rawConfig) checkAdminSocket(rules paths.Rules) (err error) {
	if r.AdminSocket == "" || r.AdminSocket == AutomaticSocket {
		return nil
	}
	if r.AdminSocket, err = rules.Socket(r.AdminSocket); err != nil {
		return blame("admin-socket", err)
	}
	if rules.IsVisibleIn(r.RegistryDir, r.AdminSocket) {
		return refuse("admin-socket", "the kubelet would take %q for a plugin: move it out of the registry directory, or start its name with a dot", r.AdminSocket)
	}
	return nil
}

func (r *rawConfig) checkTimes() error {
	switch {
	case r.Timeout <= 0:
		return refuse("timeout", "it must be above zero, such as 1s")
	case r.ProbeTimeout <= 0:
		return refuse("probe-timeout", "it must be above zero, such as 3s")
	case r.flushFrequency <= 0:
		return refuse("log-flush-frequency", "it must be above zero, such as 5s")
	}
	if r.given["connection-timeout"] {
		r.Warnings = append(r.Warnings, "--connection-timeout is deprecated and has no effect: the driver is waited for without limit")
	}
	return nil
}

func (r *rawConfig) checkHTTP() error {
	portFlag := "http-endpoint"
	if r.healthPort > 0 {
		if r.HTTPEndpoint != "" {
			return refuse("health-port", "it conflicts with --http-endpoint: drop --health-port, which is deprecated")
		}
		portFlag, r.HTTPEndpoint = "health-port", ":"+strconv.Itoa(r.healthPort)
	}
	if r.HTTPEndpoint != "" {
		_, port, err := net.SplitHostPort(r.HTTPEndpoint)
		if err == nil {
			_, err = net.LookupPort("tcp", port)
		}
		if err != nil {
			return refuse(portFlag, "%q is not an address to listen on: write host:port or :port, such as :9809, with a port up to 65535", r.HTTPEndpoint)
		}
	}
	if r.HTTPAdmin != "loopback" && r.HTTPAdmin != "all" && r.HTTPAdmin != "off" {
		return refuse("http-admin", "%q is unknown: use loopback, all or off", r.HTTPAdmin)
	}
	return nil
}

func (r *rawConfig) checkLogging() error {
	const alpha = "this alpha option cannot be turned on, here or in node-driver-registrar: drop it"
	switch {
	case r.LogFormat != "text" && r.LogFormat != "json":
		return refuse("logging-format", "%q is unknown: use text or json", r.LogFormat)
	case r.LogFormat == "json" && r.VModule != "":
		return refuse("vmodule", "it conflicts with --logging-format=json: use --v")
	}
	for _, name := range slices.Sorted(maps.Keys(r.splitStream)) {
		if *r.splitStream[name] {
			return refuse(name, alpha)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.bufferSize)) {
		if strings.TrimRight(*r.bufferSize[name], "kKMGi") != "0" {
			return refuse(name, alpha)
		}
	}
	return nil
}
