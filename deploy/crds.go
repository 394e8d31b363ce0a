// Package deploy gives Go code the generated CRDs that the chart installs.
package deploy

import "embed"

// Files holds chart/files/etcdhook.io_PLURAL.yaml for each kind.
//
//go:embed chart/files/etcdhook.io_*.yaml
var Files embed.FS
