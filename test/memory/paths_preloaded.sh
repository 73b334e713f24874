#!/bin/sh
# Every way of releasing memory, under the preload component.
LD_PRELOAD=$PWD/.libs/libmoor-preload.so exec test/memory/paths preloaded
