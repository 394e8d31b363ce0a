package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/archive"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const backupsHelp = `Usage: sync-hook backups list|verify|restore [flags] FOLDER

  list     print each cluster's snapshots and timelines, what can be restored, and the gaps
  verify   read every file to its end
  restore  write an ordinary etcd snapshot, of the last write unless a flag names another moment

FOLDER is where a cluster's backups went, which is NAMESPACE/CLUSTER below its destination.

  FOLDER                  Its keys come from
  a folder here
  s3://BUCKET/PATH        AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, and S3_CA for a private CA
  gs://BUCKET/PATH        GOOGLE_CREDENTIALS, which holds a service account's key, or Google's default credentials
  azure://CONTAINER/PATH  AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY`

func backups(ctx context.Context, args []string, std streams) error {
	var s3 v1alpha1.S3Location
	var target archive.Target
	flags := pflag.NewFlagSet("backups", pflag.ContinueOnError)
	flags.StringVar(&s3.Endpoint, "endpoint", "", "the server's URL, which s3:// and azure:// need")
	flags.StringVar(&s3.Region, "region", "", "s3: the bucket's region; unset, the server is asked")
	flags.BoolVar(&s3.ForcePathStyle, "force-path-style", false, "s3: put the bucket into the URL's path")
	keyFile := flags.String("key-file", "", "the age identity of encrypted backups")
	flags.StringVar(&target.ClusterUID, "cluster-id", "",
		"restore: whose backups, if several clusters have written there")
	flags.Int64Var(&target.Revision, "to-revision", 0, "restore: the revision")
	toTime := flags.String("to-time", "", "restore: the time, such as 2027-01-02T10:06:30Z")
	output := flags.StringP("output", "o", "", "restore: the file to write, which must not exist")
	err := parse(flags, backupsHelp, args, 2, std)
	if err != nil {
		return err
	}
	verb := flags.Arg(0)
	switch target.Time, err = archive.ParseTime(*toTime); {
	case err != nil:
		return usageError{err}
	case verb != "list" && verb != "verify" && verb != "restore":
		return usageError{fmt.Errorf("unknown verb %q: use list, verify or restore", verb)}
	case verb == "restore" && *output == "":
		return usageError{errors.New("restore needs --output")}
	case flags.Changed("to-revision") && target.Revision < 1, flags.Changed("to-time") && *toTime == "":
		return usageError{errors.New("--to-revision needs a revision from 1 on, and --to-time a time")}
	case target.Revision != 0 && *toTime != "":
		return usageError{errors.New("use only one of --to-time and --to-revision")}
	}
	folder, err := openFolder(flags.Arg(1), s3, *keyFile)
	if err != nil {
		return err
	}
	switch verb {
	case "list":
		return listBackups(ctx, folder, std)
	case "verify":
		return verifyBackups(ctx, folder, std)
	default:
		return restoreBackup(ctx, folder, target, *output, std)
	}
}

func openFolder(address string, s3 v1alpha1.S3Location, keyFile string) (folder archive.Folder, err error) {
	if keyFile != "" {
		text, err := os.ReadFile(keyFile)
		if err != nil {
			return folder, err
		}
		if folder.Key, err = pack.ParseKey(string(text)); err != nil {
			return folder, err
		}
	}
	scheme, inBucket, isBucket := strings.Cut(address, "://")
	if !isBucket {
		folder.Store, err = store.NewFolder(address, address)
		return folder, err
	}
	s3.Bucket, folder.Path, _ = strings.Cut(inBucket, "/")
	location, err := locationOf(scheme, s3)
	if err != nil {
		return folder, usageError{err}
	}
	folder.Store, err = store.New(location, "", os.Getenv)
	return folder, err
}

// locationOf takes the bucket and the flags from given, for any kind of store.
func locationOf(scheme string, given v1alpha1.S3Location) (location v1alpha1.Location, err error) {
	keysIn := func(variable string) *v1alpha1.NameRef {
		if os.Getenv(variable) == "" {
			return nil
		}
		return &v1alpha1.NameRef{} // They are in the environment, as if from a Secret.
	}
	switch scheme {
	case "s3":
		given.CredentialsSecretRef, location.S3 = keysIn(task.AccessKeyID), &given
	case "gs":
		location.GCS = &v1alpha1.GCSLocation{
			Endpoint: given.Endpoint, Bucket: given.Bucket, CredentialsSecretRef: keysIn(task.GoogleCredentials),
		}
	case "azure":
		location.Azure = &v1alpha1.AzureLocation{
			Endpoint: given.Endpoint, Container: given.Bucket, CredentialsSecretRef: keysIn(task.AzureKey),
		}
	default:
		return location, fmt.Errorf("%s:// is no store: use s3://, gs://, azure:// or a folder of this machine", scheme)
	}
	endpoint, err := url.Parse(given.Endpoint)
	if hasDefault := scheme == "gs" && given.Endpoint == ""; !hasDefault && (err != nil || endpoint.Host == "") {
		return location, fmt.Errorf("%s:// needs --endpoint, with the server's URL from http:// or https:// on", scheme)
	}
	return location, nil
}
