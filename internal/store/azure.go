package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

type azureContainer struct {
	client *container.Client
	name   string
}

func newAzureContainer(location *v1alpha1.AzureLocation, getenv func(string) string) (Store, error) {
	address, err := url.JoinPath(location.Endpoint, url.PathEscape(location.Container))
	if err != nil {
		return nil, fmt.Errorf("azure.endpoint: %w", err)
	}
	files := azureContainer{name: location.Container}
	if location.CredentialsSecretRef == nil {
		identity, err := azidentity.NewWorkloadIdentityCredential(nil)
		if err != nil {
			return nil, fmt.Errorf("azure has no credentialsSecretRef, and there is no workload identity: %w", err)
		}
		files.client, err = container.NewClient(address, identity, nil)
		return files, err
	}
	key, err := container.NewSharedKeyCredential(getenv(task.AzureAccount), getenv(task.AzureKey))
	if err != nil {
		return nil, errors.New(task.AzureKey + " is not the key of a storage account")
	}
	files.client, err = container.NewClientWithSharedKeyCredential(address, key, nil)
	return files, err
}

func (a azureContainer) URI(name string) string { return "azure://" + path.Join(a.name, name) }

// Put stages blocks, each with its MD5, which are invisible until their list is committed.
func (a azureContainer) Put(ctx context.Context, name string, data io.Reader) error {
	target, file := a.client.NewBlockBlobClient(name), &parts{data: data}
	var blocks []string
	for {
		if err := file.next(); err != nil {
			return err
		}
		sum := md5.Sum(file.buffer.Bytes())
		body, check := streaming.NopCloser(bytes.NewReader(file.buffer.Bytes())), blob.TransferValidationTypeMD5(sum[:])
		if file.isLast() && len(blocks) == 0 {
			_, err := target.Upload(ctx, body, &blockblob.UploadOptions{TransactionalValidation: check})
			return explainAzure(err)
		}
		if file.buffer.Len() > 0 {
			id := base64.StdEncoding.EncodeToString([]byte(rand.Text()[:24])) // Another Pod may be writing this name.
			if _, err := target.StageBlock(ctx, id, body, &blockblob.StageBlockOptions{
				TransactionalValidation: check,
			}); err != nil {
				return explainAzure(err)
			}
			blocks = append(blocks, id)
		}
		if file.isLast() {
			_, err := target.CommitBlockList(ctx, blocks, nil)
			return explainAzure(err)
		}
	}
}

func (a azureContainer) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	response, err := a.client.NewBlobClient(name).DownloadStream(ctx, nil)
	if err != nil {
		return nil, explainAzure(err)
	}
	return response.NewRetryReader(ctx, nil), nil
}

func (a azureContainer) List(ctx context.Context, folder string) (files []File, err error) {
	options := &container.ListBlobsHierarchyOptions{Prefix: new(prefixOf(folder))}
	for pages := a.client.NewListBlobsHierarchyPager("/", options); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explainAzure(err)
		}
		for _, prefix := range page.Segment.BlobPrefixes {
			files = appendObject(files, folder, *prefix.Name, 0)
		}
		for _, item := range page.Segment.BlobItems {
			files = appendObject(files, folder, *item.Name, *item.Properties.ContentLength)
		}
	}
	return sortedByName(files), nil
}

func (a azureContainer) Delete(ctx context.Context, name string) error {
	_, err := a.client.NewBlobClient(name).Delete(ctx, nil)
	return unlessMissing(explainAzure(err))
}

// explainAzure gives one line in place of the whole request and answer.
func explainAzure(err error) error {
	failure, isAnswer := errors.AsType[*azcore.ResponseError](err)
	switch {
	case bloberror.HasCode(err, bloberror.BlobNotFound):
		return fs.ErrNotExist
	case isAnswer:
		return fmt.Errorf("the storage account answers %d %s", failure.StatusCode, failure.ErrorCode)
	default:
		return err
	}
}
