AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir) $(FORWARD_CPPFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla $(WARNINGS)
ARFLAGS = cr
AR_FLAGS = cr

include sources.am

noinst_LIBRARIES = libncprof.a
libncprof_a_SOURCES = $(library_files) $(reader_files) $(view_files)
nodist_libncprof_a_SOURCES = reader_table.c view_table.c theme_table.c
if BUILD_CJSON
nodist_libncprof_a_SOURCES += forward/cJSON.c
endif

bin_PROGRAMS = ncprof
ncprof_SOURCES = $(main_files)
ncprof_LDADD = libncprof.a

# The lists in sources.am are the tables, so a reader, view or theme is named in one place.
make_table = $(SHELL) $(srcdir)/build-aux/make-table

reader_table.c: $(srcdir)/sources.am $(srcdir)/build-aux/make-table
	$(AM_V_GEN)$(make_table) reader $(reader_files) >$@.tmp && mv $@.tmp $@

view_table.c: $(srcdir)/sources.am $(srcdir)/build-aux/make-table
	$(AM_V_GEN)$(make_table) view $(view_files) >$@.tmp && mv $@.tmp $@

suite_table.c: $(srcdir)/sources.am $(srcdir)/build-aux/make-table
	$(AM_V_GEN)$(make_table) suite $(suite_files) >$@.tmp && mv $@.tmp $@

theme_table.c: $(srcdir)/sources.am $(srcdir)/build-aux/embed-themes $(theme_files)
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed-themes $(srcdir) $(theme_files) >$@.tmp && mv $@.tmp $@

CLEANFILES = reader_table.c view_table.c suite_table.c theme_table.c

check_PROGRAMS =

if HAVE_CMOCKA
check_PROGRAMS += unit-tests
unit_tests_SOURCES = $(suite_files) $(unit_support_files)
nodist_unit_tests_SOURCES = suite_table.c
unit_tests_LDADD = libncprof.a -lcmocka
endif

include tests/faults/rules.am
include tests/fuzz/rules.am

# To run only some: make check TEST_FILES=tests/cli/test_tau.py
TEST_FILES = tests
run_pytest = cd $(srcdir) && NCPROF=$(abs_builddir)/ncprof PYTHONDONTWRITEBYTECODE=1 \
    $(PYTEST) -q -rs -p no:cacheprovider $(PYTEST_FLAGS) $(TEST_FILES)

check-local: all $(check_PROGRAMS)
	@test -n '$(unit_tests_LDADD)' || { echo 'The tests need cmocka: install it, and configure again.' >&2; exit 1; }
	./unit-tests
	$(run_pytest)

check-long:
	NCPROF_LONG=1 $(MAKE) $(AM_MAKEFLAGS) check

bench: ncprof
	PYTHONDONTWRITEBYTECODE=1 python3 $(srcdir)/tests/bench/bench.py ./ncprof $(BENCH_FLAGS)

.PHONY: bench check-long

include build-aux/install.am
include build-aux/release.am
