# What both generators need to write roff. Each function gives text, with its newlines.

function replace(text, old, new,    done, at) {
	while ((at = index(text, old))) {
		done = done substr(text, 1, at - 1) new
		text = substr(text, at + length(old))
	}
	return done text
}

# One line that roff prints as it is.
function literal(text) {
	text = replace(replace(text, "\\", "\\e"), "-", "\\-")
	return text ~ /^[.']/ ? "\\&" text : text
}

function example(text,    lines, count, i, done) {
	count = split(text, lines, "\n")
	for (i = 1; i <= count; i++)
		if (i < count || lines[i] != "")
			done = done replace(literal(lines[i]), "'", "\\(aq") "\n"
	return ".EX\n" done ".EE\n"
}

# The date is left out, so that builds can be reproduced. Names are too long to justify, and must not be hyphenated.
function heading(page, number, words) {
	return ".TH " literal(page) " " number " \"\" \"Moor " version "\" \"Moor Manual\"\n.nr HY 0\n.nh\n.ad l\n" \
		".SH NAME\n" literal(page) " \\- " literal(words) "\n"
}

# pages is a list such as "moor_info(1) moor(7)".
function references(pages,    list, count, i, done) {
	count = split(pages, list, " ")
	for (i = 1; i <= count; i++)
		done = done ".BR " replace(literal(list[i]), "(", " (") (i < count ? "," : "") "\n"
	return ".SH SEE ALSO\n" done
}
