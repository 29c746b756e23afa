package wgpu

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"vyred/internal/testenv"
)

var mirrored = []any{
	stringView{}, chainedStruct{}, bufferMapCallbackInfo{}, uncapturedErrorCallbackInfo{}, instanceCapabilities{},
	instanceDescriptor{}, instanceExtras{}, requestAdapterOptions{}, adapterInfo{}, queueDescriptor{}, deviceDescriptor{},
	bufferDescriptor{}, shaderModuleDescriptor{}, shaderSourceSPIRV{}, shaderSourceWGSL{}, bufferBindingLayout{},
	bindGroupLayoutEntry{}, bindGroupLayoutDescriptor{}, pipelineLayoutDescriptor{}, programmableStageDescriptor{}, computePipelineDescriptor{},
	bindGroupEntry{}, bindGroupDescriptor{}, querySetDescriptor{}, computePassTimestampWrites{}, computePassDescriptor{},
}

// enumName finds where the name of an enumeration ends in the name of its member.
var enumName = regexp.MustCompile(`^WGPU\w*?(Type|Usage|Mode|Level|Name|Flag|Status|Preference|Stage)|^WGPU(InstanceBackend|NativeFeature)`)

func cName(goName string) string { return "WGPU" + strings.ToUpper(goName[:1]) + goName[1:] }

// TestLayoutsMatchTheHeader has the C compiler check every struct and constant of structs.go.
func TestLayoutsMatchTheHeader(t *testing.T) {
	program := []string{`#include <stddef.h>`, `#include "wgpu.h"`, `void differs(void) __attribute__((error("differs")));`, `void check(void) {`}
	equal := func(c string, value any) {
		program = append(program, fmt.Sprintf("if (%s != %v) differs();", c, value))
	}
	layout := func(name string, s reflect.Type) {
		equal("sizeof("+name+")", s.Size())
		for field := range s.Fields() {
			member := strings.Replace(field.Name, "kind", "type", 1)
			equal(fmt.Sprintf("offsetof(%s, %s)", name, member), field.Offset)
			equal(fmt.Sprintf("sizeof(((%s *)0)->%s)", name, member), field.Type.Size())
		}
	}
	for _, s := range mirrored {
		layout(cName(reflect.TypeOf(s).Name()), reflect.TypeOf(s))
	}
	for _, name := range []string{"RequestAdapter", "RequestDevice", "DeviceLost"} {
		layout(cName(name+"CallbackInfo"), reflect.TypeFor[bufferMapCallbackInfo]())
	}

	file, err := parser.ParseFile(token.NewFileSet(), "structs.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	structs := 0
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.StructType:
			structs++
		case *ast.ValueSpec:
			equal(enumName.ReplaceAllString(cName(node.Names[0].Name), "${0}_"), node.Values[0].(*ast.BasicLit).Value)
		}
	}
	if structs != len(mirrored) {
		t.Errorf("structs.go has %d structs, and this test knows %d", structs, len(mirrored))
	}

	// The header's flags are constant variables, so it takes the optimizer to compare them.
	cc := exec.Command(testenv.Tool(t, "cc"), "-I", testenv.WGPUHeaders(t), "-O1", "-S", "-o", "-", "-x", "c", "-")
	source := strings.Join(append(program, "}"), "\n")
	var complaints strings.Builder
	cc.Stdin, cc.Stderr = strings.NewReader(source), &complaints
	if err := cc.Run(); err != nil {
		for _, at := range regexp.MustCompile(`<stdin>:(\d+):`).FindAllStringSubmatch(complaints.String(), -1) {
			var line int
			_, _ = fmt.Sscan(at[1], &line)
			t.Error(program[min(line, len(program))-1])
		}
		t.Fatalf("%v\n%s", err, &complaints)
	}
}
