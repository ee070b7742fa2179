#!/bin/sh
# Takes a machine's published results, from a bundle that bundle.sh has made. Run nothing else meanwhile.
#
#	sh BUNDLE/take-results.sh bench/results/zen3 all
#	sh BUNDLE/take-results.sh bench/results/xeon-h100 strongest gpu
#
# all        every row on the CPU, which is the parts release, peers, own and ranges
# release    every kernel beside the first release
# peers      the rows beside the libraries that the summaries count
# own        the other rows: beside the naive backend, plain loops, one thread, the memory and slow libraries
# ranges     the sweeps
# strongest  for a machine whose time is dear: most of the rows beside MKL, libxsmm, OpenCV, vqsort and NumPy
# gpu        the device's rows
#
# Each row is saved as it ends. The exit status is 1 if a row failed.
set -u
bundle=$(dirname "$0")
results=${1:?usage: $0 FOLDER PART...}
shift
status=0
rivals=' (MKL|OpenBLAS|libxsmm|tphakala/simd|FFTW|OpenCV|Pillow|vqsort|NumPy|SciPy|slices.BinarySearch|Eigen|Jolt|Bullet|OSPRay|QuantLib|PyTorch)$'

take() {
	echo "== $* ($(date +%T))"
	program=$1
	shift
	sh "$bundle/run" "$program" -record "$results" "$@" || status=1
}

part() {
	case $1 in
	all)
		part release
		part peers
		part own
		part ranges
		;;
	release) take release -threads 1,all ;;
	ranges) take ranges ;;
	peers)
		for name in blas fft image sort sparse physics volume montecarlo vec; do
			take "$name" -threads 1,all -rows "$rivals"
		done
		;;
	own) # Some of these calls take seconds, and get fewer pairs.
		for name in blas fft image sort sparse physics volume montecarlo lbm vec; do
			take "$name" -threads 1,all -skip "$rivals" -budget 5s
		done
		take cluster -threads all
		take baselines -threads 1
		take gonum -threads 1 -skip 'vectors 1000 ' -budget 5s
		;;
	strongest)
		take blas -threads 1,all -rows 'MKL$|libxsmm$'
		take fft -threads 1,all -rows 'MKL$' -skip 'complex128 (2\^22|128×)'
		take sparse -threads 1,all -rows 'MKL$' -skip '27-point'
		take image -threads 1,all -rows 'OpenCV$' -skip 'bilateral.*RGB'
		take sort -threads 1,all -rows '(vqsort|NumPy)$' -skip '16777216 (float|uint64)'
		;;
	gpu)
		for name in blas fft sort sparse image lbm montecarlo physics volume vec transfer; do
			take "$name" -threads gpu -skip '400³|spheres|solver (10000|300000) '
		done
		take breakeven
		;;
	*)
		echo "$0: unknown part '$1'" >&2
		exit 2
		;;
	esac
}

for each in "$@"; do
	part "$each"
done
echo "== done ($(date +%T))"
exit $status
