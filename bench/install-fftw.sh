#!/usr/bin/env bash
# Builds FFTW from Debian's source into FOLDER/lib, with its FMA kernels for AVX2 and AVX-512. The packages of Debian
# and conda-forge stop at AVX. It takes some ten minutes of one core.
set -euo pipefail
prefix=$(realpath -m "${1:?usage: $0 FOLDER}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The system's sources, as source packages, with lists of their own.
mkdir -p sources lists/partial
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
	[[ ! -f $file ]] || sed -E 's/^(Types: )?deb( .*)?$/\1deb-src\2/' "$file" >"sources/$(basename "$file")"
done
touch none.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/none.list" -o "Dir::Etc::SourceParts=$work/sources"
	-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
"${apt[@]}" update
"${apt[@]}" source --download-only fftw3
tar --extract --file fftw3_*.orig.tar.* --strip-components 1

simd=(--enable-neon)
[[ $(uname -m) == x86_64 ]] && simd=(--enable-avx2 --enable-avx512)
for precision in --enable-float --disable-float; do
	mkdir "build$precision"
	(
		cd "build$precision"
		../configure --quiet --prefix "$prefix" $precision "${simd[@]}" --enable-openmp \
			--enable-shared --disable-static --disable-fortran --disable-doc
		make --silent --jobs "$(nproc)" LIBTOOLFLAGS=--silent install
	)
done
