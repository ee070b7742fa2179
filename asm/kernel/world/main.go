// Command world generates the kernels of rigid.World, for SIMD and for OpenCL, from package step.
package main

import "github.com/throughput/throughput/asm/spmd"

//go:generate go run .

func main() {
	p := spmd.NewProgram(spmd.Load("internal/kernel/world/step"))
	p.Kernels("CheckObject", "StoreObject", "LoadObject", "PredictBody", "BeginBody", "EndBody",
		"DisturbPair", "WakePair", "WakeLink", "StartIsland", "JoinPair", "JoinLink", "JudgeBody", "SleepBody", "CountAwake",
		"MarkPair", "GatherColours", "ClearClaims", "ClaimBodies", "TakeColour", "CountColours", "FindBins", "PlacePairs")
	p.Transposed("Patch")
	for _, method := range []string{"Prepare", "Warm", "Solve", "Relax", "Finish"} {
		p.Functions("Patch." + method)
		p.Vectorize(method+"Patch", "Patch."+method, false)
	}
	p.Vectorize("SolvePatchBack", "Patch.Solve", true)
	p.Vectorize("RelaxPatchBack", "Patch.Relax", true)
	p.Write("internal/kernel/world")
}
