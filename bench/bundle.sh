#!/usr/bin/env bash
# Builds programs of bench/cmd with the opencl and mpi tags, and packs them with their peers for a Linux machine of the same
# architecture that has neither Go nor those:
#
#	bench/bundle.sh FOLDER blas throughput     here, with the settings of install-peers.sh
#	sh FOLDER/run blas -rows sgemm             there
#
# Without names it packs every program that take-results.sh runs, and that script. The name "throughput" stands for
# cmd/throughput. Programs already in the folder stay. The other machine supplies OpenCL, Python with its modules, MKL,
# OSPRay, MPI, and a C library no older than this one's.
set -euo pipefail

if (($# < 1)) || [[ $1 == -* ]]; then
	echo "usage: $0 FOLDER [PROGRAM...]" >&2
	exit 2
fi
mkdir -p "$1"/{bin,lib}
bundle=$(realpath "$1")
shift
(($#)) || set -- baselines blas breakeven cluster fft gonum image lbm montecarlo physics ranges release sort sparse transfer vec volume
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The libraries that each program loads as it runs.
declare -A loads=(
	[blas]='libopenblas.so.0 libxsmm.so.1'
	[fft]='libfftw3.so.3 libfftw3f.so.3 libfftw3_omp.so.3 libfftw3f_omp.so.3'
	[montecarlo]=libpeer_quantlib.so
	[physics]='libpeer_bullet.so libpeer_jolt.so libpeer_joltworld.so'
	[sort]=libpeer_vqsort.so
	[sparse]=libpeer_eigen.so
)

commit=$(git rev-parse --short HEAD)
git diff --quiet HEAD -- .. ':!results' || commit+=-dirty

# belongs_to_host NAME PATH: the C and C++ runtimes of the system must match the other machine's
# drivers. Those of conda-forge are newer than any system's, and its packages need them.
belongs_to_host() {
	case $1 in
	libc.so* | libm.so* | libmvec.so* | libdl.so* | librt.so* | libpthread.so* | libresolv.so* | libOpenCL.so*) true ;;
	libstdc++.so* | libgcc_s.so*) [[ $2 == /lib* || $2 == /usr/lib* ]] ;;
	*) false ;;
	esac
}

# pack NAME PATH: a library that stands in for another, as OpenBLAS does for libblas, travels once, under its own name.
pack() {
	local own
	own=$(objdump --private-headers "$2" | awk '$1 == "SONAME" { print $2 }')
	own=${own:-$1}
	[[ $own == "$1" ]] || echo "$own" >"$bundle/lib/$1.link"
	[[ $bundle/lib/$own.gz -nt $2 ]] && return
	strip --strip-unneeded -o "$work/library" "$2"
	gzip <"$work/library" >"$work/library.gz"
	mv "$work/library.gz" "$bundle/lib/$own.gz"
}

# pack_dependencies PATH
pack_dependencies() {
	local name arrow path
	ldd "$1" >"$work/libraries"
	if grep 'not found' "$work/libraries" >&2; then
		exit 1
	fi
	while read -r name arrow path _; do
		if [[ $arrow == '=>' ]] && ! belongs_to_host "$name" "$path"; then
			pack "$name" "$path"
		fi
	done <"$work/libraries"
}

for program in "$@"; do
	if [[ $program == throughput ]]; then
		CGO_ENABLED=0 go build -C .. -tags opencl -ldflags=-s -o "$work/$program" ./cmd/throughput
	else
		# An RPATH, unlike LD_LIBRARY_PATH, does not reach a Python child; unlike a RUNPATH, it also
		# serves the libraries' own dependencies.
		CGO_LDFLAGS="-Wl,--disable-new-dtags -Wl,-rpath,\$ORIGIN/lib" go build -tags opencl,mpi -o "$work/$program" \
			-ldflags "-s -X $(go list ./harness).commit=$commit" "./cmd/$program"
		pack_dependencies "$work/$program"
	fi
	for name in ${loads[$program]:-}; do
		pack "$name" "$THROUGHPUT_PEERS/lib/$name"
		pack_dependencies "$THROUGHPUT_PEERS/lib/$name"
	done
	if [[ $program == release ]]; then
		./build-release.sh "$work/release-server"
		gzip <"$work/release-server" >"$bundle/lib/release-server.gz"
	fi
	gzip <"$work/$program" >"$bundle/bin/$program.gz"
done

cp take-results.sh "$bundle"
cat >"$bundle/run" <<'END'
#!/bin/sh
# Unpacks the bundle into a temporary folder and runs one of its programs. Peers that this machine has come first.
set -eu
bundle=$(dirname "$0")
if [ ! -f "$bundle/bin/${1:-}.gz" ]; then
	echo "usage: $0 PROGRAM [ARGUMENT...], with one of:" $(basename -s .gz "$bundle"/bin/*) >&2
	exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
mkdir "$work/lib"
program=$work/$1
gzip -dc "$bundle/bin/$1.gz" >"$program"
shift
for library in "$bundle"/lib/*.gz; do
	[ ! -f "$library" ] || gzip -dc "$library" >"$work/lib/$(basename "$library" .gz)" &
done
for link in "$bundle"/lib/*.link; do
	[ ! -f "$link" ] || ln -s "$(cat "$link")" "$work/lib/$(basename "$link" .link)"
done
wait
chmod -R +x "$work"
THROUGHPUT_PEERS=${THROUGHPUT_PEERS:-$work} THROUGHPUT_RELEASE=$work/lib/release-server "$program" "$@"
END
chmod +x "$bundle/run"
du -sh "$bundle"
