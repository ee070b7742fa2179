#!/usr/bin/env bash
# Installs the libraries that the programs in bench/ run beside, or only those named, and prints the settings that
# find them. It skips what is already there, so one line serves every time:
#
#	eval "$(bench/install-peers.sh ~/peers)"
#	eval "$(bench/install-peers.sh ~/peers openblas numpy)"
#
# Debian's packages go to the system. conda-forge's, which need micromamba and are newer, go to the given folder.
set -euo pipefail

peers=(openblas mkl xsmm clblast fftw numpy scipy pillow opencv vqsort eigen bullet jolt ospray quantlib)

if [[ $# == 0 || $1 == -* ]]; then
	echo "usage: eval \"\$($0 FOLDER [PEER...])\", with any of: ${peers[*]}" >&2
	exit 2
fi
prefix=$(realpath -m "$1")
shift
bench=$(realpath "$(dirname "$0")")

install_openblas() { conda libopenblas; }
install_mkl() { conda mkl; }
install_xsmm() { conda libxsmm=1.17; } # 2.0 needs a newer C library than Debian 12's
install_clblast() { debian pkg-config libclblast-dev ocl-icd-opencl-dev; }
install_numpy() { conda 'numpy>=2'; }
install_scipy() { conda scipy; }
install_pillow() { conda pillow; }
install_opencv() { conda 'py-opencv>=5'; }

install_fftw() {
	debian gcc make
	[[ -f $prefix/lib/libfftw3_omp.so.3 ]] || "$bench/install-fftw.sh" "$prefix"
}

install_vqsort() {
	conda libhwy
	shim vqsort -lhwy_contrib -lhwy
}

install_eigen() {
	debian libeigen3-dev
	shim eigen -I/usr/include/eigen3 $([[ $(uname -m) != x86_64 ]] || echo -march=x86-64-v3)
}

install_bullet() {
	debian libbullet-dev
	shim bullet -I/usr/include/bullet -lBulletDynamics -lBulletCollision -lLinearMath
}

# The definitions are those of the package's JoltConfig.cmake, and Jolt stops the program if they differ from its own.
install_jolt() {
	conda jolt-physics=5.5
	for name in jolt joltworld; do
		shim "$name" -lJolt -march=x86-64-v3 -ffp-contract=off -fno-access-control \
			-DJPH_{SHARED_LIBRARY,CROSS_PLATFORM_DETERMINISTIC,OBJECT_STREAM}
	done
}

# It has an environment of its own, since its dependencies need an older Python than the other peers may have.
install_ospray() {
	local own=$prefix/ospray
	prefix=$own conda ospray
	shim ospray -lospray -idirafter "$own/include" -L"$own/lib" -Wl,-rpath,"$own/lib"
}

install_quantlib() {
	conda quantlib
	conda libboost-headers
	shim quantlib -lQuantLib
}

debian() { "$bench/../.ci/apt-install" "$@"; }

# conda SPECIFICATION
conda() {
	compgen -G "$prefix/conda-meta/${1%%[=>]*}-[0-9]*.json" >/dev/null && return
	if ! command -v micromamba >/dev/null; then
		echo "$0: micromamba is needed to install $1 from conda-forge" >&2
		exit 1
	fi
	mkdir -p "$prefix/conda-meta"
	micromamba install --yes --prefix "$prefix" --override-channels --channel conda-forge "$1"
}

# shim NAME FLAG... An RPATH, unlike a RUNPATH, also serves the dependencies' own dependencies in a bundle.
shim() {
	local source=$bench/peer/shim/$1.cpp library=$prefix/lib/libpeer_$1.so
	[[ $library -nt $source ]] && return
	debian g++
	mkdir -p "$prefix/lib"
	g++ -std=c++17 -O3 -DNDEBUG -shared -fPIC -fno-semantic-interposition -o "$library" "$source" "${@:2}" \
		-idirafter "$prefix/include" -L"$prefix/lib" -Wl,--disable-new-dtags,-rpath,'$ORIGIN'
}

(($#)) && peers=("$@")
for peer in "${peers[@]}"; do
	if ! declare -F "install_$peer" >/dev/null; then
		echo "$0: unknown peer '$peer'" >&2
		exit 2
	fi
	"install_$peer" >&2
done

printf 'export THROUGHPUT_PEERS=%q\n' "$prefix"
[[ ! -x $prefix/bin/python3 ]] || printf 'export PYTHON=%q\n' "$prefix/bin/python3"
