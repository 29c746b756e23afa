package grammar

import "testing"

// Compiling is paid at every start of the program, once for each language that it meets.
func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		dialect{jsx: true}.grammar().Compile()
	}
}
