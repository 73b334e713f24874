# Sums up the logs of tests, and fails if a test did. A file that is not a log lists what qemu-user can't run.
function skip(why) {
	skipped++
	if (!skips[why]++)
		whys[++why_count] = why
}
function fail(name) {
	explained = 1
	if (!seen[FILENAME, name]++)
		failures[++failed] = name " (see " FILENAME ")"
}
function excuse_or_fail(name) {
	explained = 1
	if (name in reason)
		skip(name ": " reason[name])
	else
		fail(name)
}
FILENAME !~ /\.log$/ { reason[$1] = substr($0, length($1) + 2); next }
FNR == 1 { explained = 0 }
/^\[       OK \]|^ok / { passed++ }
/^SKIP: / { skip(substr($0, length($1 $2) + 3)) }
/^left out / { skip($3 ": " reason[$3]) }
/^not ok / { sub(/:$/, "", $3); excuse_or_fail($3) }
/^\[  (FAILED  |ERROR   )\] [a-z_0-9]+$/ { fail($NF) }

# Automake's verdict, which alone tells of a crash. A script that only failed some cases has status 1.
/^(FAIL|ERROR) .* \(exit status: [0-9]+\)$/ && (!explained || $NF != "1)") { fail($2) }
END {
	for (i = 1; i <= why_count; i++)
		printf "%4d skipped: %s\n", skips[whys[i]], whys[i]
	for (i = 1; i <= failed; i++)
		print "FAIL: " failures[i]
	printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
	exit failed || !passed
}
