//go:build linux

package compat

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestProgramUsingEveryExportedNameCompiles(t *testing.T) {
	forEachRelease(t, func(t *testing.T, release version) {
		public, _ := release.packages(t)
		source := programUsing(public)
		if !strings.Contains(source, "new(registration.Problem).WithFix") {
			t.Fatalf("the program leaves out the methods of aliased types:\n%s", source)
		}
		if _, err := os.Stat(filepath.Join(release.source, "pkg/api")); err == nil && !strings.Contains(source, "new(api.Status).Ready") {
			t.Fatalf("the program leaves out pkg/api:\n%s", source)
		}
		// Outside the module the program cannot import an internal package, just as a user's cannot.
		file := filepath.Join(t.TempDir(), "main.go")
		testutil.Check(t, os.WriteFile(file, []byte(source), 0o600))
		release.goCommand(t, "build", "-o", os.DevNull, file)
		current.goCommand(t, "build", "-gcflags=-e", "-o", os.DevNull, file)
	})
}

// program is a Go file that compiles only while each name that it uses keeps its type and value.
type program struct {
	body    strings.Builder
	imports map[string]string // package name by path
	aliases map[string]string // the public name of each internal type
}

func programUsing(public []*types.Package) string {
	p := &program{imports: map[string]string{}, aliases: map[string]string{}}
	for _, object := range exported(public...) {
		if alias, ok := object.Type().(*types.Alias); ok && alias.Obj() == object {
			p.aliases[types.Unalias(alias).String()] = p.qualify(object.Pkg().Path(), object.Name())
		}
	}
	for _, object := range exported(public...) {
		p.use(object)
	}
	header := "package main\n"
	for path, name := range p.imports {
		header += fmt.Sprintf("import %s %q\n", name, path)
	}
	return header + "func main() {}\n" + p.body.String()
}

func (p *program) use(object types.Object) {
	name := p.qualify(object.Pkg().Path(), object.Name())
	// The line directive makes the compiler's error start with the name.
	fmt.Fprintf(&p.body, "//line %s:1\n", name)
	switch object := object.(type) {
	case *types.TypeName:
		p.useType(name, object.Type())
	case *types.Const:
		p.declare(types.Default(object.Type()), name)
		// If the value has changed, the map has the key false twice.
		fmt.Fprintf(&p.body, "var _ = map[bool]int{false: 0, %s == %s: 0}\n", name, object.Val().ExactString())
	default:
		p.declare(object.Type(), name)
	}
}

func (p *program) useType(name string, t types.Type) {
	if generic, ok := t.(*types.Named); ok && generic.TypeParams().Len() > 0 {
		t, name = instantiate(generic, name)
	}
	if types.Comparable(t) {
		fmt.Fprintf(&p.body, "var _ map[%s]bool\n", name)
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		fmt.Fprintf(&p.body, "var _ = %s{}\n", name)
	case *types.Interface: // a user's implementation has no method that was added later
		fmt.Fprintf(&p.body, "var _ %s = (%s)(nil)\n", name, p.spell(underlying))
	default:
		fmt.Fprintf(&p.body, "var _ = (*%s)(new(%s))\n", p.spell(underlying), name)
	}
	for _, member := range members(t) {
		value := "new(" + name + ")"
		if types.IsInterface(t) {
			value = "(*" + value + ")"
		}
		p.declare(member.Type(), value+"."+member.Name())
	}
}

// instantiate gives a generic type the argument int for each parameter.
func instantiate(generic *types.Named, name string) (types.Type, string) {
	var arguments []types.Type
	for range generic.TypeParams().Len() {
		arguments = append(arguments, types.Typ[types.Int])
	}
	instance, _ := types.Instantiate(nil, generic, arguments, false) // it fails only when it validates
	return instance, name + "[" + strings.Repeat("int,", len(arguments)) + "]"
}

func (p *program) declare(t types.Type, value string) {
	fmt.Fprintf(&p.body, "var _ %s = %s\n", p.spell(t), value)
}

var qualifiedName = regexp.MustCompile(`(\w[\w./-]*)\.(\w+)`)

// spell writes a type as a user would.
func (p *program) spell(t types.Type) string {
	// The space keeps the name of a variadic parameter apart from its type's path.
	text := strings.ReplaceAll(t.String(), "...", " ... ")
	return qualifiedName.ReplaceAllStringFunc(text, func(full string) string {
		if alias, ok := p.aliases[full]; ok {
			return alias
		}
		parts := qualifiedName.FindStringSubmatch(full)
		return p.qualify(parts[1], parts[2])
	})
}

func (p *program) qualify(path, name string) string {
	p.imports[path] = filepath.Base(path)
	return p.imports[path] + "." + name
}
