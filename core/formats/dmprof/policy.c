/* Parses a policy, and finds the rule for an item. */
#include "core/formats/dmprof/policy.h"

#include <cjson/cJSON.h>
#include <errno.h>

#include "core/base/pcre.h"
#include "core/formats/dmprof/clue.h"

/* A stack's text runs to kilobytes, and the usual pattern, ".*A.*B.*", may step through it many times. */
enum { MATCH_LIMIT = 1000000, RULES_LIMIT = 10000 };

struct policy_rule {
    uint32_t component;
    enum policy_allocator allocator;
    pcre2_code *conditions[FIELD_COUNT]; /* NULL always holds */
    pcre2_code *clues[FIELD_COUNT];      /* NULL if the condition has none */
};

struct policy_engine {
    pcre2_general_context *memory;
    pcre2_compile_context *compiling;
    pcre2_match_context *matching;
};

struct policy_matcher {
    const struct policy *policy;
    struct diag *diag;
    pcre2_match_data *match;
};

static const char *const allocator_names[] = {
    [ALLOCATOR_MALLOC] = "malloc",
    [ALLOCATOR_MMAP] = "mmap",
    [ALLOCATOR_UNHOOKED] = "unhooked",
    [ALLOCATOR_OPTIONAL] = "optional",
};

#define FOR(allocator) (1U << (allocator))

/* Of two keys for one field, the first wins. */
static const struct condition_key {
    const char *key;
    enum policy_field field;
    unsigned allocators;
} condition_keys[] = {
    {"stackfunction", FIELD_FUNCTIONS, FOR(ALLOCATOR_MALLOC) | FOR(ALLOCATOR_MMAP)},
    {"stacktrace", FIELD_FUNCTIONS, FOR(ALLOCATOR_MALLOC) | FOR(ALLOCATOR_MMAP)},
    {"stacksourcefile", FIELD_SOURCE_FILES, FOR(ALLOCATOR_MALLOC) | FOR(ALLOCATOR_MMAP)},
    {"typeinfo", FIELD_TYPE, FOR(ALLOCATOR_MALLOC)},
    {"mappedpathname", FIELD_PATH, FOR(ALLOCATOR_MMAP) | FOR(ALLOCATOR_UNHOOKED)},
    {"mappedpermission", FIELD_PERMISSIONS, FOR(ALLOCATOR_MMAP) | FOR(ALLOCATOR_UNHOOKED)},
};

static bool start_engine(struct policy *policy)
{
    struct policy_engine *engine = policy->engine = memory_zeroed(1, sizeof *engine);
    if (!engine || !(engine->memory = pcre_new_allocator()))
        return false;
    engine->compiling = pcre2_compile_context_create(engine->memory);
    engine->matching = pcre2_match_context_create(engine->memory);
    return engine->compiling && engine->matching && pcre2_set_match_limit(engine->matching, MATCH_LIMIT) == 0;
}

static struct where in_policy(const struct policy *policy)
{
    return (struct where){policy->name, 0};
}

static pcre2_code *compile(const struct policy *policy, const char *pattern, uint32_t options, const char *key,
                           struct diag *diag)
{
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &error, &offset, policy->engine->compiling);
    if (!code && diag_allocated(diag, error != PCRE2_ERROR_HEAP_FAILED)) {
        PCRE2_UCHAR cause[128] = {0};
        pcre2_get_error_message(error, cause, sizeof cause);
        diag_fail(diag, in_policy(policy), "the \"%s\" of rule %zu is not a regular expression: %s", key,
                  policy->rules.count, (const char *)cause);
    }
    return code;
}

#define ANYTHING ".*"

/* Whether the pattern is ".*" and then a rest that can be searched for instead, which is many times faster than
 * backing through the text. It says no to whatever it cannot follow: classes, quoting, options and verbs. */
static bool starts_anywhere(const char *pattern)
{
    struct slice rest = slice_of(pattern);
    if (!slice_take(&rest, ANYTHING) || rest.length == 0 || strchr("?+{", *rest.data) || slice_has(rest, "(?") ||
        slice_has(rest, "(*"))
        return false;
    for (size_t depth = 0, at = 0; at < rest.length; at++) {
        const char c = rest.data[at];
        if (c == '[' || (c == '|' && depth == 0) || (c == '\\' && is_letter(rest.data[++at])))
            return false;
        depth += (size_t)(c == '(') - (size_t)(c == ')');
    }
    return true;
}

/* The pattern is tried alone first, so that it cannot close the group that makes it match the whole text. */
static pcre2_code *compile_for_whole_text(const struct policy *policy, const char *pattern, const char *key,
                                          struct diag *diag)
{
    struct text whole = {0};
    pcre2_code_free(compile(policy, pattern, 0, key, diag));
    const bool is_search = starts_anywhere(pattern);
    text_format(&whole, "(?:%s)\\z", is_search ? pattern + strlen(ANYTHING) : pattern);
    pcre2_code *code = diag_ok(diag) && diag_allocated(diag, !whole.failed)
                           ? compile(policy, text_string(&whole), is_search ? 0 : PCRE2_ANCHORED, key, diag)
                           : NULL;
    if (code)
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* matching works without it too */
    text_free(&whole);
    return code;
}

/* NULL if the pattern has none, or on failure. */
static pcre2_code *compile_clue(const struct policy *policy, const char *pattern, const char *key, struct diag *diag)
{
    struct text clue = {0};
    text_append(&clue, dmprof_clue_of(slice_of(pattern)));
    pcre2_code *code =
        diag_allocated(diag, !clue.failed) && clue.length ? compile(policy, text_string(&clue), 0, key, diag) : NULL;
    if (code)
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    text_free(&clue);
    return code;
}

static const char *string_at(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static bool parse_conditions(struct policy *policy, struct policy_rule *rule, const cJSON *json, struct diag *diag)
{
    for (size_t i = 0; i < COUNT_OF(condition_keys); i++) {
        const struct condition_key *key = &condition_keys[i];
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(json, key->key);
        if (!value || cJSON_IsNull(value) || !(key->allocators & FOR(rule->allocator)) || rule->conditions[key->field])
            continue;
        if (!cJSON_IsString(value))
            return diag_fail(diag, in_policy(policy), "the \"%s\" of rule %zu is not a string", key->key,
                             policy->rules.count);
        if (value->valuestring[0] == '\0')
            continue;
        if (!(rule->conditions[key->field] = compile_for_whole_text(policy, value->valuestring, key->key, diag)))
            return false;
        if (key->field == FIELD_FUNCTIONS || key->field == FIELD_SOURCE_FILES)
            rule->clues[key->field] = compile_clue(policy, value->valuestring, key->key, diag);
        policy->uses_field[key->field] = true;
    }
    return diag_ok(diag);
}

static bool parse_rule(struct policy *policy, const cJSON *json, struct diag *diag)
{
    const struct slice name = slice_of(string_at(json, "name")), allocator = slice_of(string_at(json, "allocator"));
    struct policy_rule rule = {.allocator = ALLOCATOR_MALLOC};
    while (rule.allocator < ALLOCATOR_OPTIONAL && !slice_is(allocator, allocator_names[rule.allocator]))
        rule.allocator++;
    if (name.length == 0 || !slice_is(allocator, allocator_names[rule.allocator]))
        return diag_fail(diag, in_policy(policy),
                         "rule %zu needs a \"name\", and an \"allocator\" that is malloc, mmap, unhooked or optional",
                         policy->rules.count + 1);
    if (policy->rules.count == RULES_LIMIT)
        return diag_fail(diag, in_policy(policy), "the policy passes the limit of %d rules", RULES_LIMIT);
    rule.component = strings_intern(&policy->components, name);
    return diag_allocated(diag, rule.component != NO_ID && vector_push(&policy->rules, rule)) &&
           parse_conditions(policy, &vector_last(&policy->rules), json, diag);
}

static bool parse_document(struct policy *policy, const cJSON *json, struct diag *diag)
{
    const struct slice version = slice_of(string_at(json, "version"));
    const cJSON *components = cJSON_GetObjectItemCaseSensitive(json, "components");
    const cJSON *rules = cJSON_GetObjectItemCaseSensitive(json, "rules");
    if (!slice_is(version, "POLICY_DEEP_3") && !slice_is(version, "POLICY_DEEP_4"))
        return diag_fail(diag, in_policy(policy), "a policy's \"version\" must be POLICY_DEEP_3 or POLICY_DEEP_4");
    if (!cJSON_IsArray(components) || !cJSON_IsArray(rules))
        return diag_fail(diag, in_policy(policy), "a policy needs the lists \"components\" and \"rules\"");
    for (const cJSON *name = components->child; name; name = name->next) {
        if (!cJSON_IsString(name) || name->valuestring[0] == '\0')
            return diag_fail(diag, in_policy(policy), "\"components\" must hold only names");
        if (!diag_allocated(diag, strings_intern(&policy->components, slice_of(name->valuestring)) != NO_ID))
            return false;
    }
    policy->declared_count = strings_count(&policy->components);
    if (policy->declared_count > RULES_LIMIT)
        return diag_fail(diag, in_policy(policy), "the policy passes the limit of %d components", RULES_LIMIT);
    for (const cJSON *rule = rules->child; rule; rule = rule->next)
        if (!parse_rule(policy, rule, diag))
            return false;
    return true;
}

bool dmprof_parse_policy(struct policy *policy, struct slice json, const char *name, struct diag *diag)
{
    policy->name = name;
    const char *end = NULL;
    errno = 0; /* cJSON has no other way to tell that memory ran out */
    cJSON *document = json.length ? cJSON_ParseWithLengthOpts(json.data, json.length, &end, false) : NULL;
    diag_allocated(diag, document || errno != ENOMEM);
    const size_t parsed = end ? (size_t)(end - json.data) : 0;
    if (!document || slice_trim(slice_from(json, parsed)).length)
        diag_fail(diag, (struct where){name, slice_count_byte(slice_head(json, parsed), '\n') + 1},
                  "the policy is not valid JSON");
    else if (diag_allocated(diag, start_engine(policy)))
        parse_document(policy, document, diag);
    cJSON_Delete(document);
    return diag_ok(diag);
}

void dmprof_free_policy(struct policy *policy)
{
    for (size_t i = 0; i < policy->rules.count; i++) {
        for (size_t field = 0; field < FIELD_COUNT; field++) {
            pcre2_code_free(policy->rules.items[i].conditions[field]);
            pcre2_code_free(policy->rules.items[i].clues[field]);
        }
    }
    vector_free(&policy->rules);
    strings_free(&policy->components);
    if (policy->engine) {
        pcre2_match_context_free(policy->engine->matching);
        pcre2_compile_context_free(policy->engine->compiling);
        pcre2_general_context_free(policy->engine->memory);
        memory_free(policy->engine);
        policy->engine = NULL;
    }
}

struct policy_matcher *dmprof_new_matcher(const struct policy *policy, struct diag *diag)
{
    struct policy_matcher *matcher = memory_alloc(1, sizeof *matcher);
    if (matcher)
        *matcher = (struct policy_matcher){policy, diag, pcre2_match_data_create(1, policy->engine->memory)};
    if (diag_allocated(diag, matcher && matcher->match))
        return matcher;
    memory_free(matcher);
    return NULL;
}

static bool holds(struct policy_matcher *matcher, const struct policy_rule *rule, enum policy_field field,
                  struct slice text)
{
    const pcre2_code *code = rule->conditions[field];
    if (!code || !text.data)
        return !code;
    const struct policy *policy = matcher->policy;
    int result = pcre2_match(code, (PCRE2_SPTR)text.data, text.length, 0, 0, matcher->match, policy->engine->matching);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(code, (PCRE2_SPTR)text.data, text.length, 0, PCRE2_NO_JIT, matcher->match,
                             policy->engine->matching);
    if (result < PCRE2_ERROR_NOMATCH && diag_allocated(matcher->diag, result != PCRE2_ERROR_NOMEMORY))
        diag_fail(matcher->diag, in_policy(policy), "a pattern of rule %td (%.*s) passes the limit of %d steps",
                  rule - policy->rules.items + 1, SLICE_SHOWN(strings_get(&policy->components, rule->component)),
                  MATCH_LIMIT);
    return result >= 0;
}

static clue_set clue_of_rule(size_t rule)
{
    return (clue_set)1 << rule % (8 * sizeof(clue_set));
}

/* A search that fails for any other cause counts as a find, so that the whole pattern gets tried. */
clue_set dmprof_find_clues(struct policy_matcher *matcher, enum policy_field field, struct slice text)
{
    const struct policy *policy = matcher->policy;
    clue_set found = 0;
    for (size_t i = 0; i < policy->rules.count; i++) {
        const pcre2_code *clue = policy->rules.items[i].clues[field];
        if (clue && pcre2_match(clue, (PCRE2_SPTR)text.data, text.length, 0, 0, matcher->match,
                                policy->engine->matching) != PCRE2_ERROR_NOMATCH)
            found |= clue_of_rule(i);
    }
    return found;
}

static bool lacks_clue(const struct policy_rule *rule, clue_set clue, const struct policy_item *item)
{
    return (rule->clues[FIELD_FUNCTIONS] && item->absent_clues[FIELD_FUNCTIONS] & clue) ||
           (rule->clues[FIELD_SOURCE_FILES] && item->absent_clues[FIELD_SOURCE_FILES] & clue);
}

uint32_t dmprof_match(struct policy_matcher *matcher, const struct policy_item *item)
{
    for (size_t i = 0; i < matcher->policy->rules.count && diag_ok(matcher->diag); i++) {
        const struct policy_rule *rule = &matcher->policy->rules.items[i];
        bool is_match = rule->allocator == item->allocator && !lacks_clue(rule, clue_of_rule(i), item);
        for (enum policy_field field = 0; is_match && field < FIELD_COUNT; field++)
            is_match = holds(matcher, rule, field, item->fields[field]);
        if (is_match)
            return rule->component;
    }
    return NO_ID;
}

void dmprof_free_matcher(struct policy_matcher *matcher)
{
    if (matcher)
        pcre2_match_data_free(matcher->match);
    memory_free(matcher);
}
