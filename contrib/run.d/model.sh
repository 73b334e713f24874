# shellcheck shell=bash
# Checks a model of the cache's protocol with spin.
need spin gcc libc6-dev
test/model/verify
