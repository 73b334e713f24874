#!/bin/bash
# The manual's list of parameters and the sample file agree with the tables. With --write, it rewrites the list.
# shellcheck source=test/support/tap.sh
source "${srcdir:?}/test/support/tap.sh"
export LC_ALL=C
list=$srcdir/docs/parameter-list.md

# Rows start with their framework and component.
rows_in_list() {
	awk '/^## / { section = $2 " " ($3 ? $3 : "base") } /^\| `/ { print section, $0 }' "$list"
}

# A component that is not built here keeps its rows, for as long as its source is there.
present_rows() {
	local framework component row
	rows_in_list | awk 'NR == FNR { built[$1, $2]; print; next } !(($1, $2) in built)' "$scratch/built" - |
		while read -r framework component row; do
			if [[ $component == base || -d $srcdir/components/$framework/$component ]]; then
				echo "$framework ${component/#base/-} $row"
			fi
		done | sort -s -k1,1 -k2,2
}

print_list() {
	cat <<-'END'
		# List of parameters

		Levels 1-3 are for users, 4-6 for tuners and 7-9 for developers.
		<!-- make parameter-list writes this page from the tables in the source. -->
	END
	present_rows | awk '
		{ heading = $1 ($2 == "-" ? "" : " " $2) }
		heading != last { print "\n## " heading "\n\n| Name | Takes | Default | Level | Meaning |\n|---|---|---|---|---|" }
		{ last = heading; print substr($0, index($0, "|")) }'
}

MOOR_MCA_mca_base_param_files=none test/base/parameter_rows >"$scratch/built" || exit 1
print_list >"$scratch/list"
if [[ ${1-} == --write ]]; then
	cp "$scratch/list" "$list"
	exit
fi

if diff "$list" "$scratch/list"; then
	echo "ok the_list_is_up_to_date"
else
	echo "not ok the_list_is_up_to_date: run 'make parameter-list' in the build folder, and commit the page"
	failures=1
fi

sed -E 's/^#([a-z-])/\1/' "$srcdir/docs/mca-params.conf" >"$scratch/sample"
expect the_samples_settings_are_valid "max_bytes:source:.*sample:" \
	env MOOR_MCA_mca_base_param_files="$scratch/sample" MOOR_MCA_mca_base_strict=1 ./moor_info --all --parsable
