#include "client/text/splitter.h"

#include "client/text/input.h"
#include "model/base/error.h"
#include "reading.h"

struct outcome {
    cJSON *items, *lines, *rest;
    GError *error;
    int error_line;
};

static void outcome_free(struct outcome *result)
{
    cJSON_Delete(result->items);
    cJSON_Delete(result->lines);
    cJSON_Delete(result->rest);
    g_clear_error(&result->error);
    g_free(result);
}
AUTO_FREE(outcome, outcome_free)

static bool collect(const cJSON *item, int line, void *data, GError **error)
{
    struct outcome *result = data;
    if (json_get(item, "stop")) {
        g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, "stopped");
        return false;
    }
    cJSON_AddItemToArray(result->items, cJSON_Duplicate(item, true));
    return cJSON_AddItemToArray(result->lines, cJSON_CreateNumber(line));
}

static struct outcome *split_in_chunks(enum splitter_shape shape, const char *text, size_t chunk)
{
    struct outcome *result = g_new(struct outcome, 1);
    *result = (struct outcome){ .items = cJSON_CreateArray(), .lines = cJSON_CreateArray() };
    g_autoptr(splitter) subject = splitter_new(shape, collect, result);
    bool going = true;
    for (size_t done = 0, length = strlen(text); going && done < length; done += chunk)
        going = splitter_feed(subject, text + done, MIN(chunk, length - done), &result->error);
    result->rest = going ? splitter_finish(subject, &result->error) : NULL;
    result->error_line = splitter_error_line(subject);
    return result;
}

/* Takes ' for ". */
static struct outcome *split(enum splitter_shape shape, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return split_in_chunks(shape, json, MEBIBYTE);
}

static void assert_splits(enum splitter_shape shape, const char *text, const char *items, const char *rest)
{
    g_autoptr(outcome) result = split(shape, text);
    reading_assert_json(result->items, items);
    reading_assert_json(result->rest, rest);
}

static void assert_refused(enum splitter_shape shape, const char *text, int line, const char *pattern)
{
    g_autoptr(outcome) result = split(shape, text);
    assert_null(result->rest);
    reading_assert_error(result->error, pattern);
    assert_int_equal(result->error_line, line);
}

static void a_list_gives_its_items_and_then_the_rest(G_GNUC_UNUSED void **state)
{
    assert_splits(SPLIT_LIST, "{'kind':'L','items':[{'a':1},{'items':[2]}],'metadata':{'continue':''}}",
                  "[{'a':1},{'items':[2]}]", "{'kind':'L','metadata':{'continue':''}}");
    assert_splits(SPLIT_LIST, "{'columnDefinitions':[{'n':1}],'rows':[{'cells':['a']}]}", "[{'cells':['a']}]",
                  "{'columnDefinitions':[{'n':1}]}");
    assert_splits(SPLIT_LIST, "{'items':null,'other':[{}]}", "[]", "{'other':[{}]}");
    assert_splits(SPLIT_LIST, " { 'items' : [ ] }\n", "[]", "{}");
    assert_splits(SPLIT_LIST, "{'a':'items','b':{'items':[{}]}}", "[]", "{'a':'items','b':{'items':[{}]}}");
}

static void a_stream_gives_whole_objects(G_GNUC_UNUSED void **state)
{
    assert_splits(SPLIT_STREAM, "{'object':{'rows':[{'cells':[1]}]}}\n{'items':[{}]}{}",
                  "[{'object':{'rows':[{'cells':[1]}]}},{'items':[{}]},{}]", "{}");
    assert_splits(SPLIT_STREAM, "", "[]", "{}");
}

static void a_file_gives_items_before_their_list(G_GNUC_UNUSED void **state)
{
    assert_splits(SPLIT_FILE, "{'items':[{'a':1,'a':2},3],'kind':'L'} {'rows':[{}]}",
                  "[{'a':2},3,{'items':[],'kind':'L'},{'rows':[{}]}]", "{}");
}

static void managed_fields_are_left_out_wherever_they_stand(G_GNUC_UNUSED void **state)
{
    assert_splits(SPLIT_LIST,
                  "{'items':[{'metadata':{'managedFields':[{'f:metadata':{'x':'}],'}}],'a':1}},"
                  "{'metadata':{'a':1 ,\n 'managedFields' : null }},{'metadata':{'managedFields':[]}},"
                  "{'metadata':{'a':1,'managedFields':[{'metadata':{'managedFields':1}}],'b':2}}]}",
                  "[{'metadata':{'a':1}},{'metadata':{'a':1}},{'metadata':{}},{'metadata':{'a':1,'b':2}}]", "{}");
    assert_splits(SPLIT_STREAM, "{'object':{'rows':[{'object':{'metadata':{'managedFields':[]}}}]}}",
                  "[{'object':{'rows':[{'object':{'metadata':{}}}]}}]", "{}");
    assert_splits(SPLIT_STREAM, "{'metadata':{'labels':{'managedFields':'a'}},'data':{'managedFields':'b'}}",
                  "[{'metadata':{'labels':{'managedFields':'a'}},'data':{'managedFields':'b'}}]", "{}");
}

static void strings_are_whole_and_valid_utf8(G_GNUC_UNUSED void **state)
{
    assert_splits(SPLIT_LIST, "{'k':'\xff','items':[{'a':'x\\u0000z','b':'\\\\u0000'},{'c':'\xc3'},{}]}",
                  "[{'a':'x\xC0\x80z','b':'\\\\u0000'},{'c':'\uFFFD'},{}]", "{'k':'\uFFFD'}");
}

static void items_know_their_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(outcome) result =
        split(SPLIT_FILE, "\n{'items':[\r\n{'metadata':{'managedFields':[\n\n]}},\n\n {},{}\n]}\n{}");
    reading_assert_json(result->lines, "[3,7,7,2,9]");
}

static void what_is_not_json_is_named(G_GNUC_UNUSED void **state)
{
    assert_refused(SPLIT_LIST, "\n<html><body>Bad gateway", 2, "expected a JSON object, but found HTML");
    assert_refused(SPLIT_STREAM, "404 page not found", 1, "expected a JSON object, but found other text");
    assert_refused(SPLIT_LIST, "", 1, "expected a JSON object, but found nothing");
    assert_refused(SPLIT_LIST, "{}{}", 1, "*more text after the list");
    assert_refused(SPLIT_LIST, "{'items':[1]}", 1, "*not an object");
    assert_refused(SPLIT_STREAM, "{'a':'open\n}", 1, "*no closing quote");
}

static void bad_syntax_is_placed(G_GNUC_UNUSED void **state)
{
    assert_refused(SPLIT_LIST, "{'items':[{},\n{'a':1\n'b':2,\n'c':3}]}", 3, "invalid JSON*");
    assert_refused(SPLIT_LIST, "{'a' 1,\n'items':[{},\n{}]}", 1, "invalid JSON*");
    assert_refused(SPLIT_LIST, "{'items':[{},\n{}],\n'a':nope\n}", 3, "invalid JSON*");
    const char *bad[] = { "{'items':[{},]}", "{'items':[,{}]}", "{'items':[{}{}]}", "{'items':[{}}}", "{]" };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_refused(SPLIT_LIST, bad[i], 1, "invalid JSON*");
}

static void a_cut_anywhere_is_noticed(G_GNUC_UNUSED void **state)
{
    const char *whole = "{'items':[{'a':'\\'}'},{'metadata':{'managedFields':[]}}],'b':1}";
    for (size_t length = 1; length < strlen(whole); length++) {
        g_autofree char *part = g_strndup(whole, length);
        assert_refused(SPLIT_LIST, part, 1, "the JSON stops in the middle of an object");
    }
}

static void the_receiver_can_stop_the_feed(G_GNUC_UNUSED void **state)
{
    g_autoptr(outcome) result = split(SPLIT_LIST, "{'items':[{},{'stop':1},{}]}");
    reading_assert_json(result->items, "[{}]");
    reading_assert_error(result->error, "stopped");
    assert_int_equal(result->error_line, 0);
}

static void limits_bind_each_item_and_not_the_list(G_GNUC_UNUSED void **state)
{
    g_autofree char *deep = reading_repeat("{'a':", "[", 100000, "");
    assert_refused(SPLIT_STREAM, deep, 1, "nested deeper than the limit of 200 levels");
    g_autofree char *many = reading_repeat("{'a':[", "0,", MAX_OBJECT_BYTES / VALUE_BYTES, "0]}");
    assert_refused(SPLIT_STREAM, many, 1, "an object is larger than the limit of 32 MiB");

    g_autofree char *mebibyte = g_strnfill(MEBIBYTE, 'x');
    g_autofree char *endless = reading_repeat("{'items':[{'a':'", mebibyte, MAX_OBJECT_MIB, "");
    assert_refused(SPLIT_LIST, endless, 1, "an object is larger*");

    g_autofree char *item = g_strconcat("{'a':'", mebibyte, "'},", NULL);
    g_autofree char *list = reading_repeat("{'items':[", item, MAX_OBJECT_MIB + 1, "{}]}");
    g_autoptr(outcome) result = split(SPLIT_LIST, list);
    reading_assert_json(result->rest, "{}");
    assert_int_equal(cJSON_GetArraySize(result->items), MAX_OBJECT_MIB + 2);
}

static void any_chunking_gives_the_same_items(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 1000; trial++) {
        g_autoptr(cJSON) list = cJSON_CreateObject();
        cJSON *items = cJSON_AddArrayToObject(list, "items");
        g_autoptr(cJSON) expected = cJSON_CreateArray();
        for (int count = g_rand_int_range(random, 0, 4); count > 0; count--) {
            cJSON *item = cJSON_CreateObject();
            cJSON *metadata = cJSON_AddObjectToObject(item, "metadata");
            cJSON_AddItemToObject(metadata, "name", reading_random_value(random, 2));
            cJSON_AddItemToObject(item, "spec", reading_random_value(random, 3));
            cJSON_AddItemToArray(expected, cJSON_Duplicate(item, true));
            cJSON_AddItemToObject(metadata, "managedFields", reading_random_value(random, 3));
            cJSON_AddItemToArray(items, item);
        }
        g_autofree char *text = trial % 2 ? cJSON_Print(list) : cJSON_PrintUnformatted(list);
        g_autoptr(outcome) whole = split_in_chunks(SPLIT_LIST, text, MEBIBYTE);
        g_autoptr(outcome) pieces = split_in_chunks(SPLIT_LIST, text, (size_t)g_rand_int_range(random, 1, 20));
        assert_true(cJSON_Compare(whole->items, expected, true));
        assert_true(cJSON_Compare(pieces->items, expected, true));
        assert_true(cJSON_Compare(pieces->lines, whole->lines, true));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_gives_its_items_and_then_the_rest),
        cmocka_unit_test(a_stream_gives_whole_objects),
        cmocka_unit_test(a_file_gives_items_before_their_list),
        cmocka_unit_test(managed_fields_are_left_out_wherever_they_stand),
        cmocka_unit_test(strings_are_whole_and_valid_utf8),
        cmocka_unit_test(items_know_their_line),
        cmocka_unit_test(what_is_not_json_is_named),
        cmocka_unit_test(bad_syntax_is_placed),
        cmocka_unit_test(a_cut_anywhere_is_noticed),
        cmocka_unit_test(the_receiver_can_stop_the_feed),
        cmocka_unit_test(limits_bind_each_item_and_not_the_list),
        cmocka_unit_test(any_chunking_gives_the_same_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
