# Sums up the logs of tests, which follow the list of what qemu-user can't run. It fails if a test did.
function skip(name) {
	skipped++
	if (!shown[name]++)
		print "SKIP: " name ": " reason[name]
}
function fail(name) {
	if (!seen[FILENAME, name]++) {
		failed++
		print "FAIL: " name " (see " FILENAME ")"
	}
}
NR == FNR { name = $1; $1 = ""; reason[name] = substr($0, 2); next }
FNR == 1 { explained = 0 }
/^\[       OK \]|^ok / { passed++ }
/^left out / { skip($3) }
/^SKIP: / { skipped++; if (!shown[$0]++) print }
/^\[  (FAILED  |ERROR   )\] [a-z_0-9]+$/ { explained = 1; fail($NF) }
/^not ok / { explained = 1; name = $3; sub(/:$/, "", name); if (name in reason) skip(name); else fail(name) }

# Automake's verdict. A script that only failed its cases has status 1.
/^(FAIL|ERROR) .* \(exit status: [0-9]+\)$/ && (!explained || $2 ~ /\.sh$/ && $NF != "1)") { fail($2) }
END {
	printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
	exit failed || !passed
}
