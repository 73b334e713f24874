# Turns pages of the manual into one man page. It knows the Markdown that they use: headings, paragraphs, lists,
# fenced code and tables. A table becomes a list, since its cells are too wide for a terminal.

# Makes what lies between two marks bold.
function embolden(text, mark,    done, at, is_open) {
	while ((at = index(text, mark))) {
		done = done substr(text, 1, at - 1) ((is_open = !is_open) ? "\\fB" : "\\fR")
		text = substr(text, at + length(mark))
	}
	return done text
}

function inline(text,    link) {
	while (match(text, /\[[^]]*\]\([^)]*\)/)) {
		link = substr(text, RSTART + 1, RLENGTH)
		text = substr(text, 1, RSTART - 1) substr(link, 1, index(link, "](") - 1) substr(text, RSTART + RLENGTH)
	}
	sub(/^ +/, "", text)
	return embolden(embolden(literal(text), "`"), "**")
}

# The first cell is the tag. Where there are several more, each gets its column's name.
function row(text,    cells, count, i) {
	count = split(substr(text, 3, length(text) - 4), cells, / ?\| ?/)
	if (!in_table++)
		return split(substr(text, 3, length(text) - 4), columns, / ?\| ?/)
	print ".TP\n" inline(cells[1])
	for (i = 2; i <= count; i++)
		if (cells[i] !~ /^ *$/)
			print (i > 2 ? ".br\n" : "") inline((count > 2 ? columns[i] ": " : "") cells[i])
}

function section_named(title) {
	print ".SH " toupper(inline(title))
	is_fresh = 1
}

function start_paragraph() {
	if (!is_fresh && !in_paragraph)
		print ".PP"
	is_fresh = 0
	in_paragraph = 1
}

BEGIN { printf "%s", heading(name, section, summary) (synopsis ? ".SH SYNOPSIS\n" example(synopsis) : "") }

/^```/ {
	if ((in_code = !in_code))
		start_paragraph()
	else
		printf "%s", example(code)
	code = ""
	next
}
in_code { code = code $0 "\n"; next }

/^<!--.*-->$/ { next }
/^# / { section_named(NR == 1 ? "Description" : substr($0, 3)); next }
/^## / && NR == FNR { section_named(substr($0, 4)); next }
/^##+ / { sub(/^#+ /, ""); print ".SS " inline($0); is_fresh = 1; next }
/^\|-/ { next }
/^\|/ { is_fresh = 0; row($0); next }
/^- / { is_fresh = 0; in_paragraph = 1; print ".IP \\(bu 2\n" inline(substr($0, 3)); next }
/^$/ { in_paragraph = in_table = 0; next }
{ start_paragraph(); print inline($0) }

END { printf "%s", references(see_also) }
