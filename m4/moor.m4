dnl Macros for the parts of Moor that a build may leave out, and for the table that configure ends with.

dnl MOOR_ROW(part, outcome): adds a row to the table.
AC_DEFUN([MOOR_ROW], [moor_table="$moor_table
  `printf '%-24s' '$1'` $2"])

dnl MOOR_PART(PREFIX, part): sets HAVE_<PREFIX> for Automake, and adds the row. $moor_why is empty if it is built.
AC_DEFUN([MOOR_PART], [
AM_CONDITIONAL([HAVE_$1], [test -z "$moor_why"])
AS_IF([test -z "$moor_why"], [MOOR_ROW([$2], [yes])], [MOOR_ROW([$2], [no: $moor_why])])])

dnl MOOR_PACKAGE(PREFIX, option, pkg-config modules, Debian package, part): a part that needs a library.
dnl --with-<option> makes its absence an error, and --without-<option> leaves it out.
AC_DEFUN([MOOR_PACKAGE], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2], [build $5 (default: if $3 is found)])])
moor_why=
AS_IF([test "x$with_$2" = xno], [moor_why="--without-$2"],
      [PKG_CHECK_MODULES([$1], [$3], [], [moor_why="$3 was not found (Debian: $4)"])])
AS_IF([test "x$with_$2" = xyes && test -n "$moor_why"], [AC_MSG_ERROR([$moor_why])])
MOOR_PART([$1], [$5])])
