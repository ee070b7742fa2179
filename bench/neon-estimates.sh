#!/usr/bin/env bash
# Prints llvm-mca's estimates of the cycles that one iteration of each hot NEON loop takes. They are no timings:
# docs/internals/neon.md says what they leave out.
#
#	bench/neon-estimates.sh [CHECKOUT]
#
# It needs Go and Debian's llvm-19. LLVM_SUFFIX picks another version.
set -euo pipefail
checkout=${1:-$(dirname "$0")/..}
llvm=${LLVM_SUFFIX--19}
cpus=(neoverse-n1 neoverse-v2)
iterations=100

# Each row has a package, a routine, which of its innermost loops to take (by number, or the longest), and a title.
loops=$(
	cat <<-'END'
		blas gemmBlockF32 longest GEMM tile, 4 steps
		lbm updateF32 1 LBM, 4 cells
		lbm updateF32 2 LBM with Smagorinsky, 4 cells
		lbm updateF64 1 LBM, float64, 2 cells
		fft loadF32 1 FFT first pass, radix 8
		fft loadF32 2 FFT first pass, radix 16
		fft loadF32 11 FFT first pass, radix 8, inverse
		fft loadF32 12 FFT first pass, radix 16, inverse
		fft mergeF32 1 FFT middle pass, radix 8
		fft mergeF32 2 FFT middle pass, radix 16
		fft storeF32 1 FFT last pass, radix 8
		fft storeF32 2 FFT last pass, radix 16
		fft storeF32 11 FFT last pass, radix 8, scaled
		fft storeF32 12 FFT last pass, radix 16, scaled
		fft mergeF64 1 FFT middle pass, radix 8, float64
		fft mergeF64 2 FFT middle pass, radix 16, float64
		sort partitionU32 1 Partition, 16 uint32 words
	END
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# disassemble PACKAGE ROUTINE links the routine into a program of its own, and prints its code.
disassemble() {
	local source dir=$scratch/$1.$2
	source=$(grep --files-with-matches "^TEXT ·$2NEON(" "$checkout/internal/kernel/$1"/gen_*_arm64.s) || return 0
	if [[ ! -d $dir ]]; then
		mkdir "$dir"
		cp "$source" "$dir"
		echo 'module estimate' >"$dir/go.mod"
		printf 'package main\nfunc %sNEON()\nfunc main() { %sNEON() }\n' "$2" "$2" >"$dir/main.go"
		GOOS=linux GOARCH=arm64 CGO_ENABLED=0 go build -C "$dir" -o program
	fi
	"llvm-objdump$llvm" --no-show-raw-insn --disassemble-symbols="main.$2NEON.abi0" "$dir/program"
}

# innermost WHICH cuts out one of the loops that hold no other, with every address replaced by a label.
# Loops that only prefetch do not count. What follows a jump is the rare side of a branch, and is left out.
innermost() {
	awk -v which="$1" '
		$1 ~ /^[0-9a-f]+:$/ {
			line["0x" substr($1, 1, length($1) - 1)] = ++n
			target = $2 ~ /^b\./ ? line[$3] : 0
			$1 = ""
			sub(/0x[0-9a-f]+ <.*/, "label")
			sub(/\/\/.*/, "")
			code[n] = $0
			if ($0 ~ /^ *prfm/) prefetch = n
			if ($0 ~ / [qv][0-9]|\{/) vector = n
			if ($0 ~ /^ *b +label/) jumps[++jumpCount] = n
			if (!target || prefetch > target && vector < target) next
			if (target > previous && (++count == which || which == "longest" && n - target > last - first)) {
				first = target
				last = n
				for (j = jumpCount; j && jumps[j] > first; j--) last = jumps[j]
			}
			previous = n
		}
		END { for (i = first; i && i <= last; i++) print code[i] }'
}

printf '%-40s %12s %12s %12s\n' 'loop (float32 unless it says otherwise)' instructions "${cpus[@]}"
while read -r package routine which title; do
	disassemble "$package" "$routine" | innermost "$which" >"$scratch/loop.s"
	[[ -s $scratch/loop.s ]] || continue # this checkout lacks the routine
	printf '%-40s %12d' "$title" "$(wc -l <"$scratch/loop.s")"
	for cpu in "${cpus[@]}"; do
		"llvm-mca$llvm" -mtriple=aarch64 -mcpu="$cpu" -iterations=$iterations -all-views=false -summary-view "$scratch/loop.s" |
			awk -v n=$iterations '/^Total Cycles/ { printf " %12.1f", $3 / n }'
	done
	echo
done <<<"$loops"
