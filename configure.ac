AC_PREREQ([2.69])
AC_INIT([ncprof], [1.0.0])
AC_CONFIG_SRCDIR([core/model/profile.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects no-dist-gzip dist-xz tar-ustar -Wall])
AM_SILENT_RULES([yes])

dnl Autoconf tidies up with `rm -f core`, which would complain of our folder after every check.
rm() {
    for ncprof_word do
        shift
        test "$ncprof_word" = core || set -- "$[@]" "$ncprof_word"
    done
    command rm "$[@]"
}

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([exp], [m])

dnl NCPROF_LIBRARY(header, function, libraries, if-found, if-missing)
dnl Plain probes, since pkg-config is often absent where the libraries are not.
AC_DEFUN([NCPROF_LIBRARY], [
    ncprof_found=no
    AC_CHECK_HEADER([$1], [AC_SEARCH_LIBS([$2], [$3], [ncprof_found=yes])], [], [AC_INCLUDES_DEFAULT
#define PCRE2_CODE_UNIT_WIDTH 8
#define HAVE_DECL_BASENAME 1])
    AS_IF([test $ncprof_found = yes], [$4], [$5])
])

dnl NCPROF_REQUIRED(name, header, function, libraries, Debian package)
AC_DEFUN([NCPROF_REQUIRED], [
    NCPROF_LIBRARY([$2], [$3], [$4], [:], [AC_MSG_ERROR([$1 is required (Debian: $5)])])
])

dnl NCPROF_OPTIONAL(name, MACRO, header, function, libraries, purpose)
AC_DEFUN([NCPROF_OPTIONAL], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $6])], [], [with_$1=check])
    AS_IF([test "$with_$1" != no], [
        NCPROF_LIBRARY([$3], [$4], [$5], [
            with_$1=yes
            AC_DEFINE([HAVE_$2], [1], [Define to use $1 for $6.])
        ], [
            AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 was given, but it was not found])])
            with_$1=no
        ])
    ])
    ncprof_summary="$ncprof_summary
$(printf '  %-10s %-4s %s' $1 "$with_$1" '$6')"
])

AC_SEARCH_LIBS([tigetstr], [tinfow tinfo ncursesw])
NCPROF_REQUIRED([ncursesw], [curses.h], [wget_wch], [ncursesw], [libncurses-dev])
NCPROF_REQUIRED([PCRE2], [pcre2.h], [pcre2_compile_8], [pcre2-8], [libpcre2-dev])
NCPROF_REQUIRED([zlib], [zlib.h], [inflate], [z], [zlib1g-dev])
NCPROF_REQUIRED([cJSON], [cjson/cJSON.h], [cJSON_ParseWithLengthOpts], [cjson], [libcjson-dev])

NCPROF_OPTIONAL([zstd], [ZSTD], [zstd.h], [ZSTD_decompressStream], [zstd], [files compressed with zstd])
NCPROF_OPTIONAL([xz], [XZ], [lzma.h], [lzma_stream_decoder], [lzma], [files compressed with xz])
AS_IF([test "$with_libdw" != no], [AC_SEARCH_LIBS([elf_begin], [elf])])
NCPROF_OPTIONAL([libdw], [LIBDW], [elfutils/libdw.h], [dwarf_getscopes_die], [dw], [names for raw addresses])
NCPROF_OPTIONAL([libiberty], [LIBIBERTY], [libiberty/demangle.h], [rust_demangle_callback], [iberty],
                [demangling of Rust names])
AS_IF([test "$with_libiberty" = no], [
    AC_SEARCH_LIBS([__cxa_demangle], [supc++ stdc++],
                   [AC_DEFINE([HAVE_CXA_DEMANGLE], [1], [Define to demangle with the C++ runtime.])])
])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $have_cmocka = yes])
AC_PATH_PROGS([PYTEST], [pytest-3 pytest], [pytest])
AS_IF([$PYTEST --help 2>/dev/null | grep numprocesses >/dev/null], [PYTEST="$PYTEST --numprocesses=3"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([ncprof $PACKAGE_VERSION, to be installed in $prefix, with these optional libraries:$ncprof_summary])
