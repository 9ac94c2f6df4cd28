# shellcheck shell=bash
# What makes a node a machine of its own. with-node and the scripts in bin read this file.

uses_cgroup_v2() { [[ -f /sys/fs/cgroup/cgroup.controllers ]]; }

enable_controllers() { echo '+cpu +cpuset +memory +pids' >"$1/cgroup.subtree_control"; }

# Prints the cgroups of the added node with the number $1.
added_cgroups() {
  if uses_cgroup_v2; then
    echo "/sys/fs/cgroup/node$1"
  else
    for hierarchy in /sys/fs/cgroup/*; do echo "$hierarchy/node$1"; done
  fi
}

# boot COMMAND...: replaces this shell. It runs COMMAND as PID 1 of new namespaces, in the new cgroups $groups.
boot() {
  local group file
  # shellcheck disable=SC2154 # the caller sets groups
  for group in "${groups[@]}"; do
    mkdir "$group"
    if ! uses_cgroup_v2 && [[ -f $group/cpuset.cpus ]]; then
      for file in cpuset.cpus cpuset.mems; do cat "${group%/*}/$file" >"$group/$file"; done
    fi
    # A cgroup competes as one task, so a compiler beside it would get as much CPU as the whole node, nice or not.
    if [[ -f $group/cpu.shares ]]; then echo 16384 >"$group/cpu.shares"; fi
    if [[ -f $group/cpu.weight ]]; then echo 1600 >"$group/cpu.weight"; fi
    echo "$BASHPID" >"$group/cgroup.procs"
  done
  set -- unshare --mount --net --uts --pid --fork --kill-child --mount-proc "$@"
  if uses_cgroup_v2; then
    # Leave the top of the new cgroup namespace empty, so that it can pass controllers to pods.
    mkdir "$group/system"
    set -- sh -c 'echo $$ >"$0" && exec "$@"' "$group/system/cgroup.procs" "$@"
  fi
  exec unshare --cgroup "$@"
}

# A cgroup can be deleted only after its killed processes have gone.
delete_cgroups() {
  local group
  for group; do
    for _ in {1..100}; do
      find "$group" -depth -type d -delete 2>/dev/null && break
      [[ -d $group ]] || break
      sleep 0.1
    done
  done
}

mount_cgroup_v1() {
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controller _; do
    [[ -n $controller ]] || continue
    mkdir "/sys/fs/cgroup/${controller#name=}"
    [[ $controller == name=* ]] && options=none,$controller || options=$controller
    mount -t cgroup -o "$options" cgroup "/sys/fs/cgroup/${controller#name=}"
    # For the same reason, all pods together would get as much as one thread of the API server.
    if [[ -f /sys/fs/cgroup/$controller/cpu.shares ]]; then
      mkdir "/sys/fs/cgroup/$controller/k8s.io" && echo 16384 >"/sys/fs/cgroup/$controller/k8s.io/cpu.shares"
    fi
  done </proc/self/cgroup
  mkdir /sys/fs/cgroup/unified && mount -t cgroup2 cgroup2 /sys/fs/cgroup/unified
}

mount_cgroup_v2() {
  umount --lazy /sys/fs/cgroup
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  enable_controllers /sys/fs/cgroup
}

disk_dirs=(/var/lib/{kubelet,containerd,cni,scratch} /var/log /run /usr/libexec/kubernetes)

# Gives the new namespaces a name, cgroups and an empty disk.
set_up_machine() {
  hostname "$NODE_NAME"
  ip link set lo up
  if uses_cgroup_v2; then mount_cgroup_v2; else mount_cgroup_v1; fi

  # One file system with full paths, so that a pod's mountinfo reads as on a node with one disk.
  mkdir -p "$NODE_DIR/disk"
  mount -t tmpfs tmpfs "$NODE_DIR/disk"
  for dir in "${disk_dirs[@]}"; do
    mkdir -p "$dir" "$NODE_DIR/disk$dir" && mount --bind "$NODE_DIR/disk$dir" "$dir"
  done
  umount "$NODE_DIR/disk"
  mount --make-rshared /
}

start() { "$@" >"$NODE_DIR/$1.log" 2>&1 </dev/null & }

await() {
  for _ in {1..600}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.2
  done
  echo "${0##*/}: gave up waiting for: $*" >&2
  find "$NODE_DIR" -maxdepth 2 -name "*.log" -exec tail -n 5 {} + >&2
  exit 1
}

# start_containerd SUBNET: the subnet is that of the node's pods.
start_containerd() {
  mkdir -p "$NODE_DIR/cni"
  cat >"$NODE_DIR/cni/10-pods.conflist" <<END
{"cniVersion": "0.4.0", "name": "pods",
 "plugins": [{"type": "ptp", "ipam": {"type": "host-local", "subnet": "$1", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >"$NODE_DIR/containerd.toml" <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:local"
  disable_apparmor = true
  restrict_oom_score_adj = true
  disable_hugetlb_controller = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "/usr/lib/cni"
    conf_dir = "$NODE_DIR/cni"
END
  start containerd --config "$NODE_DIR/containerd.toml"
}
