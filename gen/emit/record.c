#include "record.h"

void set_word(Record *record, const char *field, const char *word) {
    append_format(&record->fields, "$1(`%s', `%s')", field, word);
}

void set_text(Record *record, const char *field, const char *text) {
    Strings *texts = &record->definitions->texts;
    append_format(&record->fields, "$1(`%s', `@%d@')", field, texts->count);
    PUSH(*texts, text);
}

void set_flag(Record *record, const char *field, bool value) {
    set_word(record, field, value ? "yes" : "");
}

RecordList set_list(Record *record, const char *field) {
    RecordList list = {record->definitions, record->definitions->list_count++, 0};
    set_word(record, field, format("list%d", list.id));
    return list;
}

Record new_record(const RecordList *list) {
    return (Record){.definitions = list->definitions};
}

static void define(Record record, const char *name) {
    append_format(&record.definitions->m4, "m4_define(`%s', `%s')\n", name,
                  string_of(record.fields));
}

void add_record(RecordList *list, Record record) {
    define(record, format("list%d.%d", list->id, list->count++));
}

void set_strings(Record *record, const char *field, const char *item, Strings strings) {
    RecordList list = set_list(record, field);
    FOR_EACH (string, strings) {
        Record member = new_record(&list);
        set_text(&member, item, *string);
        add_record(&list, member);
    }
}

void set_root(Record record) {
    define(record, "root.0");
}
