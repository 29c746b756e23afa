package ir_test

import (
	"fmt"
	"log"

	"vyred/ir"
)

// Each invocation looks at one byte, and the digits are counted.
func Example() {
	isDigit := ir.NewFunc("is_digit", func(f *ir.Builder) {
		f.Return(f.Arg("c", ir.U32).Between('0', '9'))
	})
	module, err := ir.Validate(ir.NewProgram("count_digits", 64, func(k *ir.Builder) {
		text, count, i := k.Input("text"), k.AtomicOutput("count"), k.GlobalID()
		k.ReturnIf(i.Ge(k.Param("length")))
		k.If(k.Call(isDigit, text.Byte(i))[0], func() { count.AtomicAdd(0, 1) })
	}))
	if err != nil {
		log.Fatal(err)
	}

	text, count := []uint32{'a' | '1'<<8 | '2'<<16}, []uint32{0}
	if err := module.Run(1, [][]uint32{text, count}, 3); err != nil {
		log.Fatal(err)
	}
	fmt.Println(count[0])
	// Output: 2
}
