AC_PREREQ([2.69])
AC_INIT([ncprof], [1.0.0])
AC_CONFIG_SRCDIR([core/model/profile.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall])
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
AC_SEARCH_LIBS([timer_create], [rt])

AC_MSG_CHECKING([for C11 with atomics])
ncprof_cflags=$CFLAGS
CFLAGS="-std=c11 $CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <stdatomic.h>]], [[static atomic_bool flag; atomic_store(&flag, 1);]])],
                  [AC_MSG_RESULT([yes])],
                  [AC_MSG_ERROR([$CC lacks C11's atomics, which GCC has from 4.9 on.
Name another compiler with CC=, perhaps after `module load gcc`, or use `make static` on a newer machine.])])

dnl Older GCCs forget that an initializer names its fields once it holds a compound literal.
CFLAGS="$CFLAGS -Wmissing-field-initializers -Werror"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[struct a { int x; }; struct b { struct a first; int second; };]],
                                   [[struct b b = {.first = (struct a){1}}; return b.second;]])],
                  [], [WARNINGS=-Wno-missing-field-initializers])
CFLAGS=$ncprof_cflags

dnl The sources name each header as Debian has it. Where it lies elsewhere, a file in forward/ leads there.
rm -rf forward
ncprof_forward() {
    mkdir -p "forward/`dirname $1`"
    echo "@%:@include $2" >"forward/$1"
    FORWARD_CPPFLAGS=-Iforward
}
AC_SUBST([FORWARD_CPPFLAGS])

dnl NCPROF_LIBRARY(header and its other places, function, libraries, if-found, if-missing)
dnl Plain probes, since pkg-config is often absent where the libraries are not.
AC_DEFUN([NCPROF_LIBRARY], [
    ncprof_found=no
    for ncprof_header in $1; do
        AC_CHECK_HEADER([$ncprof_header], [ncprof_found=yes; break], [], [AC_INCLUDES_DEFAULT
#define PCRE2_CODE_UNIT_WIDTH 8
#define HAVE_DECL_BASENAME 1])
    done
    AS_IF([test $ncprof_found = yes], [AC_SEARCH_LIBS([$2], [$3], [], [ncprof_found=no])])
    m4_pushdef([usual_place], m4_car(m4_unquote(m4_split([$1]))))
    AS_IF([test $ncprof_found = yes], [
        test $ncprof_header = usual_place || ncprof_forward usual_place "<$ncprof_header>"
        $4
    ], [$5])
    m4_popdef([usual_place])
])

dnl NCPROF_REQUIRED(name, headers, function, libraries, Debian's package, Red Hat's package, more advice)
AC_DEFUN([NCPROF_REQUIRED], [
    NCPROF_LIBRARY([$2], [$3], [$4], [], [AC_MSG_ERROR([$1 is required (Debian: $5; Red Hat: $6).
m4_default([$7], [If it is in a folder of its own, add CPPFLAGS=-IFOLDER/include LDFLAGS=-LFOLDER/lib.])
docs/install.md says how to do without root.])])
])

dnl NCPROF_OPTIONAL(name, MACRO, headers, function, libraries, purpose)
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

AC_SEARCH_LIBS([tigetstr], [tinfow tinfo ncursesw ncurses])
NCPROF_REQUIRED([ncursesw], [curses.h ncursesw/curses.h ncurses/curses.h], [wget_wch], [ncursesw ncurses],
                [libncurses-dev], [ncurses-devel])
AS_IF([test $ncprof_header != curses.h], [ncprof_forward term.h "<${ncprof_header%/*}/term.h>"])
NCPROF_REQUIRED([PCRE2], [pcre2.h], [pcre2_compile_8], [pcre2-8], [libpcre2-dev], [pcre2-devel])
NCPROF_REQUIRED([zlib], [zlib.h], [inflate], [z], [zlib1g-dev], [zlib-devel])

AC_ARG_WITH([cjson-source],
            [AS_HELP_STRING([--with-cjson-source=FOLDER], [compile cJSON in, from the cJSON.c and cJSON.h there])],
            [], [with_cjson_source=no])
AS_IF([test "$with_cjson_source" = no], [
    NCPROF_REQUIRED([cJSON 1.7.13 or later], [cjson/cJSON.h cJSON.h], [cJSON_ParseWithLengthOpts], [cjson],
                    [libcjson-dev], [cjson-devel], [Its source will do: add --with-cjson-source=FOLDER.])
], [
    AS_IF([test -f "$with_cjson_source/cJSON.c" && grep ParseWithLength "$with_cjson_source/cJSON.h" >/dev/null], [],
          [AC_MSG_ERROR([$with_cjson_source lacks the cJSON.c and cJSON.h of cJSON 1.7.13 or later])])
    CJSON_SOURCE=`cd "$with_cjson_source" && pwd`
    ncprof_forward cjson/cJSON.h "\"$CJSON_SOURCE/cJSON.h\""
    ncprof_forward cJSON.c "\"$CJSON_SOURCE/cJSON.c\""
])
AC_SUBST([CJSON_SOURCE])
AM_CONDITIONAL([BUILD_CJSON], [test "$with_cjson_source" != no])

NCPROF_OPTIONAL([zstd], [ZSTD], [zstd.h], [ZSTD_decompressStream], [zstd], [files compressed with zstd])
NCPROF_OPTIONAL([xz], [XZ], [lzma.h], [lzma_stream_decoder], [lzma], [files compressed with xz])
ncprof_libraries=$LIBS
AS_IF([test "$with_libdw" != no], [AC_SEARCH_LIBS([elf_begin], [elf])])
NCPROF_OPTIONAL([libdw], [LIBDW], [elfutils/libdw.h], [dwarf_cu_info], [dw], [names for raw addresses])
AS_IF([test "$with_libdw" = no], [LIBS=$ncprof_libraries])
NCPROF_OPTIONAL([libiberty], [LIBIBERTY], [libiberty/demangle.h demangle.h], [rust_demangle_callback], [iberty],
                [demangling of Rust names])
AS_IF([test "$with_libiberty" = no], [
    AC_SEARCH_LIBS([__gcclibcxx_demangle_callback], [supc++ stdc++],
                   [AC_DEFINE([HAVE_GCC_DEMANGLER], [1], [Define to demangle with GCC's static C++ runtime.])],
                   [AC_SEARCH_LIBS([__cxa_demangle], [stdc++],
                                   [AC_DEFINE([HAVE_CXA_DEMANGLE], [1], [Define to demangle with any C++ runtime.])])])
])

AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $have_cmocka = yes])
AC_PATH_PROGS([PYTEST], [pytest-3 pytest], [pytest])
AS_IF([$PYTEST --help 2>/dev/null | grep numprocesses >/dev/null], [PYTEST="$PYTEST --numprocesses=3"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([ncprof $PACKAGE_VERSION, to be installed in $prefix, with these optional libraries:$ncprof_summary])
