// Burns CPU time under a label and holds some memory, and writes cpu.pb.gz and heap.pb.gz.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
)

var held [][]byte
var sink int

func mix(x int) int { return x*31 ^ x>>3 }

func fib(n int) int {
	if n < 2 {
		return mix(n)
	}
	return fib(n-1) + fib(n-2)
}

func main() {
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	pprof.Do(context.Background(), pprof.Labels("job", "fib"), func(context.Context) { sink = fib(40) })
	pprof.StopCPUProfile()

	for i := 0; i < 16; i++ {
		held = append(held, make([]byte, 1<<20))
	}
	runtime.GC()
	heap, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(heap)
}
