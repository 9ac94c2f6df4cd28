package config

import (
	"cmp"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/pkg/api"
)

func (r *rawConfig) checkType() error {
	traits, err := plugintype.TraitsOf(r.Type)
	if err != nil {
		return wrapFlagError("plugin-type", err)
	}
	r.Type = cmp.Or(r.Type, api.CSIPlugin)

	switch nameErr := traits.CheckName(r.Name); {
	case traits.TellsName && r.Name != "":
		return flagError("plugin-name", "a %s is asked for its name: drop this flag, or set --plugin-type", r.Type)
	case !traits.TellsName && r.Name == "":
		return flagError("plugin-name", "it is required, since a %s cannot be asked for its name", r.Type)
	case !traits.TellsName && nameErr != nil:
		return flagError("plugin-name", "Kubernetes refuses %q: %w", r.Name, nameErr)
	}
	for _, name := range []string{"probe-driver", "track-node-info", "track-volume-limit", "watch-csinode"} {
		if r.given[name] && !traits.HasNodeInfo {
			return flagError(name, "it is for CSI drivers, and means nothing for a %s: drop it", r.Type)
		}
	}

	if r.versions != "" {
		for version := range strings.SplitSeq(r.versions, ",") {
			if version = strings.TrimSpace(version); version == "" {
				return flagError("supported-versions", "%q has an empty entry: drop the extra comma", r.versions)
			}
			r.Versions = append(r.Versions, version)
		}
	}
	return nil
}

func (r *rawConfig) checkPaths(rules paths.Rules) (err error) {
	if r.Endpoint, err = rules.Endpoint(r.Endpoint); err != nil {
		return wrapFlagError("kubelet-registration-path", err)
	}
	if r.Type == api.DevicePlugin && strings.Contains(strings.ReplaceAll(r.Endpoint, `\`, "/"), "/kubelet/device-plugins/") {
		r.Warnings = append(r.Warnings, "the kubelet deletes every socket in its device-plugins directory when it starts: move --kubelet-registration-path, for example under <kubelet root>/plugins")
	}

	addressFlag := "csi-address"
	switch {
	case r.given["plugin-address"] && r.given["csi-address"] && r.pluginAddress != r.Address:
		return flagError("plugin-address", "it is another name for --csi-address, and the two differ: give only one")
	case r.given["plugin-address"]:
		addressFlag, r.Address = "plugin-address", r.pluginAddress
	case !r.given["csi-address"] && r.Type != api.CSIPlugin:
		addressFlag, r.Address = "kubelet-registration-path", r.Endpoint
	}
	r.AddressFlag = "--" + addressFlag
	if r.Address, _, err = rules.Address(r.Address); err != nil {
		return wrapFlagError(addressFlag, err)
	}

	if r.RegistryDir, err = rules.Local(r.RegistryDir); err != nil {
		return wrapFlagError("plugin-registration-path", err)
	}
	if r.SocketName != "" {
		if err := rules.CheckSocketName(r.SocketName); err != nil {
			return wrapFlagError("registration-socket-name", err)
		}
	}
	return r.checkAdminSocket(rules)
}

func (r *rawConfig) checkLink(rules paths.Rules) (err error) {
	const name = "link-endpoint"
	switch {
	case r.Link == "":
		return nil
	case rules.Windows:
		return flagError(name, "it needs Linux: drop it, and update without maxSurge")
	}
	if r.Link, err = rules.Socket(r.Link); err != nil {
		return wrapFlagError(name, err)
	}
	switch file := path.Base(r.Link); {
	case path.Dir(r.Link) != path.Dir(r.Address):
		return flagError(name, "%q must be in the directory of the driver's socket %q", r.Link, r.Address)
	case file == path.Base(r.Address):
		return flagError(name, "%q is the driver's own socket: give that socket a name for each pod, such as $(POD_UID)-%s", r.Link, file)
	case file != path.Base(r.Endpoint):
		return flagError(name, "%q must have the file name of --kubelet-registration-path, which is %q", r.Link, path.Base(r.Endpoint))
	}
	return nil
}

func (r *rawConfig) checkAdminSocket(rules paths.Rules) (err error) {
	if r.AdminSocket == "" || r.AdminSocket == AutomaticSocket {
		return nil
	}
	if r.AdminSocket, err = rules.Socket(r.AdminSocket); err != nil {
		return wrapFlagError("admin-socket", err)
	}
	if rules.IsVisibleIn(r.RegistryDir, r.AdminSocket) {
		return flagError("admin-socket", "the kubelet would take %q for a plugin: move it out of the registry directory, or start its name with a dot", r.AdminSocket)
	}
	return nil
}

func (r *rawConfig) checkTimes(env Environment) error {
	r.InPod, r.ShutdownTimeoutGiven = env.InPod(), r.given["shutdown-timeout"]
	switch {
	case r.ShutdownTimeoutGiven:
	case !r.InPod:
		r.ShutdownTimeout = 0 // nothing stops the driver together with us
	case env.Paths.Windows && env.Getenv("CONTAINER_SANDBOX_MOUNT_POINT") != "":
		r.ShutdownTimeout = HostProcessShutdownTimeout
	}
	switch {
	case r.ShutdownTimeout < 0:
		return flagError("shutdown-timeout", "it must not be negative: give 0 to stop at once, or a time such as 25s")
	case r.Timeout <= 0:
		return flagError("timeout", "it must be above zero, such as 1s")
	case r.ProbeTimeout <= 0:
		return flagError("probe-timeout", "it must be above zero, such as 3s")
	}
	return nil
}

func (r *rawConfig) checkHTTP() (err error) {
	portFlag := "http-endpoint"
	if r.healthPort > 0 {
		if r.HTTPEndpoint != "" {
			return flagError("health-port", "it conflicts with --http-endpoint: drop --health-port, which is deprecated")
		}
		portFlag, r.HTTPEndpoint = "health-port", ":"+strconv.Itoa(r.healthPort)
	}
	if !slices.Contains([]string{"loopback", "all", "off"}, r.HTTPAdmin) {
		return flagError("http-admin", "%q is unknown: use loopback, all or off", r.HTTPAdmin)
	}
	if r.HTTPEndpoint != "" {
		r.HTTPEndpoint, err = listenAddress(portFlag, r.HTTPEndpoint)
	}
	return err
}

// listenAddress checks a host:port. It adds the brackets that $(POD_IP):9808 lacks in an IPv6 cluster.
func listenAddress(flagName, given string) (string, error) {
	address := given
	if i := strings.LastIndex(given, ":"); i >= 0 {
		if _, err := netip.ParseAddr(given[:i]); err == nil {
			address = net.JoinHostPort(given[:i], given[i+1:])
		}
	}
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil {
		return "", flagError(flagName, "%q is not an address to listen on: write host:port, [IPv6 address]:port or :port, such as :9809, with a port up to 65535", given)
	}
	return address, nil
}
