//go:build linux

package compat

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

const module = "github.com/registrar/registrar"

// goCommand runs the go tool in the version's source tree, and returns its standard output.
func (v version) goCommand(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = v.source, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s in %s: %v\n%s", args[0], v.name, err, &stderr)
	}
	return string(output)
}

// packages loads the type information of every package in pkg/.
func (v version) packages(t *testing.T) (public []*types.Package) {
	t.Helper()
	exportFiles := map[string]string{}
	all := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportFiles[path])
	})
	for line := range strings.Lines(v.goCommand(t, "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./pkg/...")) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exportFiles[path] = file
		if strings.HasPrefix(path, module+"/pkg/") && !strings.Contains(path, "/internal/") {
			pkg, err := all.Import(path)
			testutil.Check(t, err)
			public = append(public, pkg)
		}
	}
	if len(public) == 0 {
		t.Fatalf("%s has no public package", v.name)
	}
	return public
}

// exported returns the exported top-level names of the packages.
func exported(packages ...*types.Package) (objects []types.Object) {
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				objects = append(objects, pkg.Scope().Lookup(name))
			}
		}
	}
	return objects
}

// members returns the exported fields and methods of a type, including the promoted ones.
func members(t types.Type) (objects []types.Object) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				objects = append(objects, field)
			}
			if field.Embedded() {
				objects = append(objects, members(field.Type())...)
			}
		}
	}
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			objects = append(objects, method.Obj())
		}
	}
	return objects
}

// A user cannot import an internal type, and go doc does not show its fields.
func TestPublicSignaturesNameNoInternalType(t *testing.T) {
	t.Parallel()
	internal := regexp.MustCompile(regexp.QuoteMeta(module) + `[\w/]*/internal/[\w/.]+`)
	check := func(name string, signature types.Type) {
		if found := internal.FindString(types.Unalias(signature).String()); found != "" {
			t.Errorf("%s names %s", name, found)
		}
	}
	public := current.packages(t)
	for _, object := range exported(public...) {
		name := object.Pkg().Name() + "." + object.Name()
		check(name, object.Type())
		if _, isType := object.(*types.TypeName); !isType {
			continue
		}
		if _, isStruct := object.Type().Underlying().(*types.Struct); !isStruct {
			check(name, object.Type().Underlying())
		}
		for _, member := range members(object.Type()) {
			check(name+"."+member.Name(), member.Type())
		}
	}
}

func TestAPIPackageImportsOnlyTheStandardLibrary(t *testing.T) {
	t.Parallel()
	got := current.goCommand(t, "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./pkg/api")
	if strings.TrimSpace(got) != module+"/pkg/api" {
		t.Errorf("want pkg/api alone, got:\n%s", got)
	}
}

func TestEmbeddedExampleCanBeCopied(t *testing.T) {
	t.Parallel()
	if imports := current.goCommand(t, "list", "-f", "{{.Imports}}", "./examples/embedded"); strings.Contains(imports, "/internal/") {
		t.Errorf("another module cannot import all of %s", imports)
	}
}

// The tags name the keys that no answer in the other tests happens to have.
func TestDocumentedJSONKeys(t *testing.T) {
	t.Parallel()
	docs := release.docs(t)
	keys := func(v version) names {
		found := names{}
		public := v.packages(t)
		for _, object := range exported(public...) {
			fields, isStruct := object.Type().Underlying().(*types.Struct)
			for i := 0; isStruct && i < fields.NumFields(); i++ {
				key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
				if key != "" && strings.Contains(docs, `"`+key+`":`) {
					found[key] = true
				}
			}
		}
		return found
	}
	expectKept(t, keys(release), keys(current))
}

// Outside the module a program cannot import an internal package, just as a user's cannot.
func TestProgramsThatFollowTheDocsCompile(t *testing.T) {
	t.Parallel()
	for _, source := range []string{filepath.Join(release.source, "examples/embedded"), "testdata/documented"} {
		dir := t.TempDir()
		testutil.Check(t, os.CopyFS(dir, os.DirFS(source)))
		files, err := filepath.Glob(filepath.Join(dir, "*.go"))
		testutil.Check(t, err)
		for _, v := range []version{release, current} {
			v.goCommand(t, append([]string{"build", "-o", os.DevNull}, files...)...)
		}
	}
}
