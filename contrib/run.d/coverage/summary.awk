# Sums up gcovr's CSV by top folder, lists the files with most lines missed, and fails under the floor.
BEGIN { FS = ","; worst = "sort -rn | head -n 15" }
NR > 1 {
	split($1, path, "/")
	lines[path[1]] += $2
	run[path[1]] += $3
	if ($2 > $3)
		printf "%6d of %4d  %s\n", $2 - $3, $2, $1 | worst
}
END {
	close(worst)
	split("base framework components", parts, " ")
	for (i = 1; i in parts; i++) {
		part = parts[i]
		percent = lines[part] ? 100 * run[part] / lines[part] : 0
		verdict = percent < floor ? ", which is under " floor "%" : ""
		printf "%-12s %5.1f%% of %d lines%s\n", part "/", percent, lines[part], verdict
		failed = failed || percent < floor
	}
	exit failed
}
