# shellcheck shell=bash
# Runs the tests.
need libcmocka-dev
build default
check default
