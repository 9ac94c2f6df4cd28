package fakekubelet

import (
	"cmp"
	"context"
	"fmt"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// attempt runs one handshake with the socket at path, and reports whether all of it succeeded.
func (r *reconciler) attempt(ctx context.Context, path string, created creation) bool {
	var plugin Plugin
	report := func(kind EventKind, detail string) {
		if ctx.Err() == nil {
			r.kubelet.emit(Event{Kind: kind, Socket: path, Name: plugin.Name, Detail: detail})
		}
	}

	conn, err := connect(ctx, r.kubelet.clock, path)
	if err != nil {
		report(AttemptFailed, "dial: "+err.Error())
		return false
	}
	defer conn.Close()
	client := registerapi.NewRegistrationClient(conn)

	if plugin, err = r.getInfo(ctx, client, path); err != nil {
		report(AttemptFailed, "GetInfo: "+err.Error())
		return false
	}
	report(GotInfo, fmt.Sprintf("%s %s at %s, versions %v", plugin.Type, plugin.Name, plugin.Endpoint, plugin.Versions))

	result := &registerapi.RegistrationStatus{}
	switch err := r.register(ctx, path, record{creation: created, plugin: plugin}); {
	case ctx.Err() != nil:
		return false
	case err != nil:
		result.Error = "RegisterPlugin error -- " + err.Error()
		r.kubelet.countRejection(plugin.Name)
		report(Rejected, result.Error)
	default:
		result.PluginRegistered = true
		report(Accepted, "")
	}

	if err := notify(ctx, client, result); err != nil {
		report(AttemptFailed, "NotifyRegistrationStatus: "+err.Error())
		if result.PluginRegistered && r.kubelet.config.Release >= From136 && ctx.Err() == nil {
			r.deregister(path, plugin)
		}
		return false
	}
	return result.PluginRegistered
}

func (r *reconciler) getInfo(ctx context.Context, client registerapi.RegistrationClient, path string) (Plugin, error) {
	ctx, cancel := context.WithTimeout(ctx, r.kubelet.clock.getInfoTimeout())
	defer cancel()
	info, err := client.GetInfo(ctx, &registerapi.InfoRequest{})
	if err != nil {
		return Plugin{}, err
	}
	return Plugin{Type: info.Type, Name: info.Name, Endpoint: cmp.Or(info.Endpoint, path), Versions: info.SupportedVersions}, nil
}

// register hands the plugin to its handler. An error is the reason for a rejection.
func (r *reconciler) register(ctx context.Context, path string, rec record) error {
	handler, known := r.handlers[rec.plugin.Type]
	if !known {
		return fmt.Errorf("no handler registered for plugin type: %s at socket %s", rec.plugin.Type, path)
	}
	if err := handler.Validate(rec.plugin); err != nil {
		return fmt.Errorf("plugin validation failed with err: %w", err)
	}
	// Up to 1.35 this record outlives a failure, which is why nothing retries it.
	r.addRecord(path, rec)
	if err := handler.Register(ctx, rec.plugin); err != nil {
		if r.kubelet.config.Release >= From136 {
			r.dropRecord(path)
		}
		return fmt.Errorf("plugin registration failed with err: %w", err)
	}
	return nil
}

func notify(ctx context.Context, client registerapi.RegistrationClient, result *registerapi.RegistrationStatus) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	_, err := client.NotifyRegistrationStatus(ctx, result)
	return err
}
