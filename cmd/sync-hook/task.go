package main

import (
	"context"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/internal/agent"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// launch ends by becoming etcd, so no wrapper stays between the kubelet and the member.
func launch(ctx context.Context, args []string, std streams) error {
	_ = os.Remove(task.LauncherPath) // It runs once, and would take up room on the member's volume.
	command := append([]string{task.EtcdPath}, args...)
	peers, err := agent.InPod().Launch(ctx, command, std.err)
	if err == nil {
		err = os.Setenv(task.PeersVariable, peers)
	}
	if err != nil {
		return err
	}
	return syscall.Exec(command[0], command, os.Environ())
}

// runTask reports success in the termination message. On failure the kubelet takes the log, which is the error.
func runTask(ctx context.Context, args []string, std streams) error {
	const help = "Usage: sync-hook task\n\nDoes the work that the hook put into this Pod's environment. " +
		"It is not for running by hand."
	if err := parse(pflag.NewFlagSet("task", pflag.ContinueOnError), help, args, 0, std); err != nil {
		return err
	}
	debug.SetMemoryLimit(48 << 20) // A stream is nearly all garbage, and the Pod requests little.
	report, err := agent.InPod().Run(ctx)
	if err != nil || report == nil {
		return err
	}
	return os.WriteFile(corev1.TerminationMessagePathDefault, report, 0o600)
}
