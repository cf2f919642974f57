// The data that templates see: records of text fields, flags and lists of further records.
//
// No text reaches m4. A field holds only a number between two @ signs, and render() puts the text
// in its place afterwards. So nothing a user writes, not even a name, can be taken for a macro.
#pragma once

#include "base/base.h"

typedef struct {
    Text m4;       // a macro for each record; templates/prelude.m4 reads them
    Strings texts; // by number
    int list_count;
} Definitions;

typedef struct Record {
    Definitions *definitions;
    Text fields;
} Record;

typedef struct {
    Definitions *definitions;
    int id, count;
} RecordList;

void set_text(Record *record, const char *field, const char *text);
void set_flag(Record *record, const char *field, bool value);

// For choosing between templates. The word must be opgen's own, since m4 sees it.
void set_word(Record *record, const char *field, const char *word);

RecordList set_list(Record *record, const char *field);

// Start a record with new_record(), fill it, then add it.
Record new_record(const RecordList *list);
void add_record(RecordList *list, Record record);

// A list of records that have one field, `item`.
void set_strings(Record *record, const char *field, const char *item, Strings strings);

// Its fields are visible in every template.
void set_root(Record record);
