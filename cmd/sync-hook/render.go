package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/manifest"
	"github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync"
)

const renderHelp = `Usage: sync-hook render [flags] FILE

Prints the objects that each EtcdCluster in FILE has once it is up, without their keys. FILE is YAML or JSON,
may hold other kinds too, and is standard input if it is -. Exits with 1 if a spec is invalid or a key is refused.`

func render(args []string, std streams) error {
	flags := pflag.NewFlagSet("render", pflag.ContinueOnError)
	table := flags.Bool("metadata", false,
		"print each object's labels and annotations, and the layer that each came from")
	namespace := flags.StringP("namespace", "n", "default", "namespace of a cluster that names none")
	if err := parse(flags, renderHelp, args, 1, std); err != nil {
		return err
	}
	if name := flags.Arg(0); name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		std.in = file
	}
	clusters, err := manifest.Read(std.in, *namespace)
	if err != nil {
		return err
	}

	out := bufio.NewWriter(std.out) // It keeps the first error for Flush.
	var faults []error
	for _, cluster := range clusters {
		set, err := sync.Preview(cluster)
		if *table {
			printMetadata(out, cluster, set)
		} else if err := printObjects(out, set); err != nil {
			return err
		}
		faults = append(faults, err)
	}
	return errors.Join(append(faults, out.Flush())...)
}

func printObjects(out io.Writer, set *children.Set) error {
	for _, child := range set.Children() {
		document, err := yaml.JSONToYAML(metacontroller.Encode(child))
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, "---\n%s", document)
	}
	return nil
}

func printMetadata(out io.Writer, cluster *v1alpha1.EtcdCluster, set *children.Set) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "# EtcdCluster %s/%s\nOBJECT\tTYPE\tLAYER\tKEY\tVALUE\n", cluster.Namespace, cluster.Name)
	for _, key := range set.Origins() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", key.Object, key.Field, key.Layer, key.Name, cell(key.Value))
	}
	if len(set.Refused()) > 0 {
		_, _ = fmt.Fprint(table, "\nREFUSED\tKEY\tWHY\n")
	}
	for _, refusal := range set.Refused() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", refusal.Field, refusal.Key, refusal.Why)
	}
	_ = table.Flush()
}

// cell keeps a value on one short line.
func cell(value string) string {
	const most = 80
	if len(value) > most {
		return fmt.Sprintf("%.*q… (%d bytes)", most, value, len(value))
	}
	if value == "" || !strconv.CanBackquote(value) || strings.Contains(value, "\t") {
		return strconv.Quote(value)
	}
	return value
}
