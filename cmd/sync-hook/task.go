package main

import (
	"context"
	"os"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/internal/agent"
)

// runTask reports success in the termination message. On failure the kubelet takes the log, which is the error.
func runTask(ctx context.Context, args []string, std streams) error {
	const help = "Usage: sync-hook task\n\nDoes the work that the hook put into this Pod's environment. It is not for running by hand."
	if err := parse(pflag.NewFlagSet("task", pflag.ContinueOnError), help, args, 0, std); err != nil {
		return err
	}
	report, err := agent.InPod().Run(ctx)
	if err != nil || report == nil {
		return err
	}
	return os.WriteFile(corev1.TerminationMessagePathDefault, report, 0o600)
}
