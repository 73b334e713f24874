# shellcheck shell=bash disable=SC2154 # jobs is contrib/run's
# Checks format, clang-tidy and shellcheck, and builds with warnings as errors under gcc and clang.
need git clang clang-format clang-tidy shellcheck bear libcmocka-dev libucx-dev libopenmpi-dev libfabric-dev

files() {
	git ls-files --cached --others --exclude-standard "$@"
}

echo "clang-format"
files '*.c' '*.h' | xargs clang-format --dry-run --Werror
echo "shellcheck"
files | xargs awk 'FNR == 1 && /^#!.*sh$|^# shellcheck shell/ { print FILENAME }' | xargs shellcheck -x

echo "gcc"
configure_in lint-gcc --enable-werror CC=gcc >/dev/null
quietly build/lint-gcc/make.log make -C build/lint-gcc -j "$jobs" check TESTS=
echo "clang"
configure_in lint-clang --enable-werror CC=clang CFLAGS=-O0 >/dev/null
quietly build/lint-clang/make.log bear --append --output build/lint-clang/compile_commands.json -- \
	make -C build/lint-clang -j "$jobs" check TESTS=

echo "clang-tidy"
files '*.c' | grep -v aarch64 |
	quietly build/lint-clang/tidy.log xargs -P "$jobs" -n 8 clang-tidy --quiet -p build/lint-clang
