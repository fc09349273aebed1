# Builds the libFuzzer program, apart from the ordinary objects since it takes clang and other flags. See rules.am.
sources = $(filter-out tui/%,$(files)) $(filter tui/theme/%,$(files))
objects = $(patsubst %.c,fuzzing/objects/%.o,$(filter %.c,$(sources)))
sanitizers = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
flags = -std=c11 -pthread -O1 -gline-tables-only $(sanitizers)

vpath %.c $(srcdir)

fuzzing/fuzzer: $(objects)
	@$(FUZZ_CC) $(flags) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

# Tracing comparisons finds a parser's keywords, and elsewhere only costs time.
fuzzing/objects/%.o: tracing = -fno-sanitize-coverage=trace-cmp
fuzzing/objects/core/formats/%.o fuzzing/objects/core/input/%.o: tracing =

fuzzing/objects/%.o: %.c
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(CPPFLAGS) $(flags) -fsanitize=fuzzer-no-link $(tracing) -MMD -MP -c -o $@ $<

-include $(objects:.o=.d)
