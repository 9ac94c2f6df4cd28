package migrate_test

import "testing"

func TestFUSEDriverIsNotRestartedUnasked(t *testing.T) {
	for name, field := range map[string]string{
		"a mount of the device": "volumeMounts: [{name: device, mountPath: /fuse}]",
		"a device plugin":       "resources: {limits: {smarter-devices/fuse: 1}}",
		"a hook for the mounts": "lifecycle: {preStop: {exec: {command: [sh, -c, umount -a -t fuse.rclone]}}}",
	} {
		t.Run(name, func(t *testing.T) {
			edits := []string{"#driver", field, "#pod", "volumes: [{name: device, hostPath: {path: /dev/fuse}}]"}
			expectError(t, edit(t, edits...), []string{"--image", image}, "driver runs FUSE", "OnDelete", "--allow-fuse-restart")

			output, report := convert(t, edit(t, edits...), "--allow-fuse-restart")
			expectContains(t, report, "this rollout included")
			convert(t, output) // with no change, there is no rollout
			expectError(t, output, []string{"--image", image + ".1"}, "runs FUSE")

			_, report = convert(t, edit(t, append(edits, "#spec", "updateStrategy: {type: OnDelete}")...))
			expectContains(t, report, "on its node; drain each node")
		})
	}
}
