package node

import (
	"os"
	"path/filepath"
)

// Program returns the path of the image's program, for a test that runs it on the node itself.
// The image must have been given to Main, with a Binary or a Source.
func (i Image) Program() string {
	return filepath.Join(i.location(os.Getenv(imagesEnv)), i.Paths[0])
}
