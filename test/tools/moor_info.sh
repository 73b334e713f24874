#!/bin/bash
# moor_info, as people and scripts run it.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"

expect it_shows_priorities '^ +host +10 ' ./moor_info
expect it_shows_what_is_selected '^ +host +10 +selected' env MOOR_MCA_mpool=host ./moor_info
expect it_says_why_a_component_lost 'excluded: left out by mpool=\^host' env MOOR_MCA_mpool=^host ./moor_info
expect it_lists_parameters 'mpool_base_max_bytes = "auto"' ./moor_info --all
expect it_has_ompi_infos_version_lines '^mca:mpool:host:version:"component:[0-9.]+"$' ./moor_info --parsable
expect it_has_ompi_infos_parameter_lines '^mca:mpool:base:param:mpool_base_max_count:value:7$' \
	env MOOR_MCA_mpool_base_max_count=7 ./moor_info --parseable
expect a_value_stays_on_its_line ':value:"a:b\\x0ac"$' env MOOR_MCA_mpool_base_name=$'a:b\nc' ./moor_info --parsable
expect_status 1 a_bad_value_fails "can't be 'ten'" env MOOR_MCA_mpool_base_max_count=ten ./moor_info
expect_status 2 a_bad_option_shows_the_usage '^Usage' ./moor_info --nonsense
verdict=seen
is_sanitized thread && verdict=uncached # each trial is a fork child, where userfaultfd may then start no thread
expect check_passes "^  munmap +$verdict\$" ./moor_info --check
expect_status 1 check_fails_if_caching_is_off '^Caching is off: .*memory=none' env MOOR_MCA_memory=none ./moor_info --check
expect_status 1 check_fails_if_a_promise_is_broken '^check:path:munmap:missed:promised$' \
	env MOOR_MCA_memory=external MOOR_MCA_memory_external_support=free,munmap ./moor_info --check --parsable
