module github.com/throughput/throughput/bench

go 1.26.0

require (
	github.com/throughput/throughput v0.0.0
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.17.0
)

require (
	github.com/disintegration/gift v1.2.1
	github.com/disintegration/imaging v1.6.2
	github.com/ebitengine/purego v0.11.3
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	github.com/tphakala/simd v1.16.0
	golang.org/x/image v0.49.0
)

replace github.com/throughput/throughput => ../
