#!/bin/sh
# Generates configure and Makefile.in in a clone. A release tarball has them already.
set -eu
cd "$(dirname "$0")"
exec autoreconf --install --warnings=all,no-obsolete
