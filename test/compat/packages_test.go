//go:build linux

package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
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

// packages loads the type information of every package in pkg/ and of all that they import.
func (v version) packages(t *testing.T) (public []*types.Package, all types.Importer) {
	t.Helper()
	exportFiles := map[string]string{}
	all = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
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
	return public, all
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
	public, _ := current.packages(t)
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
func TestJSONKeysOfPublicTypes(t *testing.T) {
	keys := func(t *testing.T, v version) names {
		found := names{}
		public, _ := v.packages(t)
		for _, object := range exported(public...) {
			fields, isStruct := object.Type().Underlying().(*types.Struct)
			for i := 0; isStruct && i < fields.NumFields(); i++ {
				if key := reflect.StructTag(fields.Tag(i)).Get("json"); key != "" && key != "-" {
					found[fmt.Sprintf("%s.%s has the key %s", object.Pkg().Name(), object.Name(), key)] = true
				}
			}
		}
		return found
	}
	forEachRelease(t, func(t *testing.T, release version) { expectKept(t, keys(t, release), keys(t, current)) })
}

func TestProblemCodes(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release version) {
		expectKept(t, release.problemCodes(t), current.problemCodes(t))
	})
}

// problemCodes finds the constants of type registration.ProblemCode, wherever that type is defined.
func (v version) problemCodes(t *testing.T) names {
	_, all := v.packages(t)
	registration, err := all.Import(module + "/pkg/registration")
	testutil.Check(t, err)
	codeType := types.Unalias(registration.Scope().Lookup("ProblemCode").Type()).(*types.Named)
	home, err := all.Import(codeType.Obj().Pkg().Path())
	testutil.Check(t, err)
	codes := names{}
	for _, object := range exported(home) {
		if code, ok := object.(*types.Const); ok && types.Identical(code.Type(), codeType) {
			codes[code.Val().ExactString()] = true
		}
	}
	return codes
}
