#!/bin/bash
# Every way of releasing memory, under the preload component.
# shellcheck source=test/memory/preload/library.sh
source "${srcdir:?}/test/memory/preload/library.sh"
with "$library" env -u MOOR_MCA_memory test/memory/paths preloaded
