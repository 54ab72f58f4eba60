// Package starter writes a project's first policy.
package starter

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"

	"rulec/compiler"
	"rulec/internal/authoring/golden"
	"rulec/internal/guard/folders"
	"rulec/internal/support/atomicfile"
)

var (
	//go:embed policy.gate
	policyText []byte
	//go:embed workflow.yml
	workflowText []byte
)

// The files, below the working folder.
var (
	PolicyFile   = filepath.Join(folders.Project, "policy"+compiler.Extension)
	WorkflowFile = filepath.Join(".github", "workflows", "rulec.yml")
)

// WritePolicy writes the policy and its golden files. It reports false if the project has a policy already.
func WritePolicy() (bool, error) {
	if entries, _ := os.ReadDir(folders.Project); len(entries) > 0 {
		return false, nil
	}
	if _, err := create(PolicyFile, policyText); err != nil {
		return false, err
	}
	policy, err := compiler.Options{Link: true}.Analyze(folders.Project)
	if err != nil {
		return false, err
	}
	// A run of chosen rules leaves other policies' golden files alone.
	_, err = golden.Run(policy, golden.Options{Update: true, Run: regexp.MustCompile(".")})
	return true, err
}

// WriteWorkflow writes a GitHub Actions workflow. It reports false if there is one of that name.
func WriteWorkflow() (bool, error) { return create(WorkflowFile, workflowText) }

func create(path string, text []byte) (bool, error) {
	if _, err := os.Lstat(path); err == nil {
		return false, nil
	}
	return true, atomicfile.WriteAll(path, text, 0o644, 0o755)
}
