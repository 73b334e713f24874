#!/bin/bash
# An installed Moor finds its plugins, and the README's example builds against it and runs.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"

expect it_installs '' make install DESTDIR="$scratch"
export PKG_CONFIG_PATH=$scratch${libdir:?}/pkgconfig LD_LIBRARY_PATH=$scratch$libdir
expect installed_plugins_load "loaded $scratch$libdir/moor/.*/mca_mpool_host.so" \
	env MOOR_MCA_mca_base_verbose=3 "$scratch${bindir:?}/moor_info"

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p}' "$srcdir/README.md" >"$scratch/example.c"
read -ra flags <<<"$(PKG_CONFIG_SYSROOT_DIR=$scratch pkg-config --cflags --libs moor)"
read -ra compiler <<<"${CC:?}"
"${compiler[@]}" -Wall -Werror -o "$scratch/example" "$scratch/example.c" "${flags[@]}"
expect the_readmes_example_runs '^pins: 1, hits: 999$' "$scratch/example"
