package classifier

import (
	"path/filepath"
	"strings"

	"rulec/internal/guard/folders"
)

// OwnFolder returns the empty folder in which a client runs when it serves as the classifier.
func OwnFolder() (string, error) {
	state, err := folders.State("")
	return filepath.Join(state, "classifier"), err
}

// IsOwnFolder goes by the end of the name, since a client reports its folder with the links resolved.
func IsOwnFolder(dir string) bool {
	return strings.HasSuffix(filepath.ToSlash(dir), "/rulec/classifier")
}
