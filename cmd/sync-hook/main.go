// Command sync-hook is etcd-hook's one program.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

// version is set by the linker.
var version = "dev"

const usage = `sync-hook runs etcd clusters on Kubernetes, as a Metacontroller hook.

Usage:
  sync-hook serve [flags]        answer Metacontroller
  sync-hook render [flags] FILE  print the objects that an EtcdCluster manifest makes (- reads standard input)
  sync-hook backups VERB FOLDER  list, verify or restore backups, without Kubernetes
  sync-hook --version

sync-hook COMMAND --help lists a command's flags. The command task is for the Pods that the hook declares.
`

// streams are the process's standard files.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	args := os.Args[1:]
	if os.Args[0] == task.LauncherPath {
		args = os.Args
	}
	os.Exit(run(ctx, args, streams{os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, std streams) int {
	if len(args) == 0 {
		_, _ = fmt.Fprint(std.err, usage)
		return 2
	}
	var err error
	switch args[0] {
	case "serve":
		err = serve(ctx, args[1:], std)
	case "render":
		err = render(args[1:], std)
	case "backups":
		err = backups(ctx, args[1:], std)
	case "task":
		err = runTask(ctx, args[1:], std)
	case task.LauncherPath:
		err = launch(ctx, args[1:], std)
	case "version", "--version":
		_, err = fmt.Fprintf(std.out, "sync-hook %s (%s, %s/%s), for etcd 3.5, 3.6 and 3.7\n", version,
			runtime.Version(), runtime.GOOS, runtime.GOARCH)
	case "help", "--help", "-h":
		_, err = fmt.Fprint(std.out, usage)
	default:
		err = usageError{fmt.Errorf("unknown command %q", args[0])}
	}
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	if _, ok := errors.AsType[usageError](err); ok {
		_, _ = fmt.Fprintf(std.err, "%v\nSee sync-hook --help.\n", err)
		return 2
	}
	_, _ = fmt.Fprintln(std.err, err)
	return 1
}

// parse reads a command's flags, and wants exactly this many other arguments.
func parse(flags *pflag.FlagSet, help string, args []string, operands int, std streams) error {
	flags.Usage = func() { _, _ = fmt.Fprintf(std.out, "%s\n\n%s", help, flags.FlagUsages()) }
	err := flags.Parse(args)
	if err == nil && flags.NArg() != operands {
		err = fmt.Errorf("%s takes %d argument(s) besides flags, and got %d", flags.Name(), operands, flags.NArg())
	}
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return err
	}
	return usageError{err}
}
