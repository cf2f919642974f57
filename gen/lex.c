#include "lex.h"

#include "bounds.h"
#include "diagnostic.h"
#include "encoding.h"
#include "marker.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *at;
    Place place;
    bool spaced, line_is_blank;
    Text doc;
    Place doc_end;
    LIST(Token) tokens;
    Strings *files;
    Map seen_files;
} Lexer;

static const char *end_of_line(const char *at) {
    return at + strcspn(at, "\n");
}

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '\\' || (c & 0x80);
}

static const char *end_of_word(const char *at) {
    while (is_word_character(*at))
        at++;
    return at;
}

static const char *end_of_number(const char *at) {
    for (at++;; at++) {
        bool is_exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool is_digit_separator = *at == '\'' && isalnum((unsigned char)at[1]);
        if (!is_word_character(*at) && *at != '.' && !is_exponent_sign && !is_digit_separator)
            return at;
    }
}

static const char *end_of_quoted(const Lexer *lexer) {
    const char *at = lexer->at + 1;
    while (*at && *at != '\n' && *at != *lexer->at)
        at += at[0] == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    if (*at == *lexer->at)
        return at + 1;
    error_at(lexer->place, "missing closing %c", *lexer->at);
    return at;
}

// One line, such as an #if, may stand between documentation and what it documents.
static bool doc_reaches_here(const Lexer *lexer) {
    return lexer->doc.data && equal(lexer->doc_end.file, lexer->place.file) &&
           lexer->place.line - lexer->doc_end.line <= 2;
}

static void add_token(Lexer *lexer, TokenKind kind, const char *end) {
    const char *doc = doc_reaches_here(lexer) ? lexer->doc.data : NULL;
    const char *text = substring(lexer->at, end);
    if (kind == TOKEN_WORD || kind == TOKEN_NUMBER)
        check_word(lexer->place, text);
    PUSH(lexer->tokens, ((Token){kind, text, lexer->place, lexer->spaced, doc}));
    lexer->at = end;
    lexer->doc = (Text){0};
    lexer->spaced = lexer->line_is_blank = false;
}

static void follow_marker(Lexer *lexer, Marker marker) {
    const char *file = marker.place.file;
    lexer->place = (Place){file, marker.place.line - 1}; // the marker's own line has yet to end
    if (!is_built_in(file) && !map_get(&lexer->seen_files, file)) {
        map_put(&lexer->seen_files, file, lexer);
        if (!fault_of_file(file)) // #line can name any file
            PUSH(*lexer->files, file);
    }
}

static void check_definition(const Lexer *lexer, const char *definition) {
    const char *name = substring(definition, end_of_word(definition));
    if (is_one_of(name, ENTRY_KEYWORDS) && !is_built_in(lexer->place.file))
        error_at(lexer->place,
                 "this definition would erase the %s entries after it; put it under '#ifndef %s', "
                 "and '#undef %s' only at the end of the outermost list",
                 name, name, name);
}

static void directive(Lexer *lexer) {
    const char *end = end_of_line(lexer->at);
    const char *line = substring(lexer->at, end);
    Marker marker;
    if (starts_with(line, "#pragma"))
        add_token(lexer, TOKEN_PRAGMA, end);
    else if (starts_with(line, "#define "))
        check_definition(lexer, line + strlen("#define "));
    else if (read_marker(line, &marker))
        follow_marker(lexer, marker);
    lexer->at = end;
}

static const char *without_trailing_space(const char *begin, const char *end) {
    while (end > begin && isspace((unsigned char)end[-1]))
        end--;
    return substring(begin, end);
}

// In C, a backslash at the end of a // comment makes the next line a comment too.
static void check_continuation(Place place) {
    for (const char *line; (line = source_line(place));) {
        line = without_trailing_space(line, line + strlen(line));
        const char *next = source_line((Place){place.file, place.line + 1});
        if (!*line || line[strlen(line) - 1] != '\\' || !next)
            return;
        next += strspn(next, " \t");
        if (*next && !starts_with(next, "//")) {
            error_at(place, "this comment ends in a backslash, which hides the next line");
            return;
        }
        place.line++;
    }
}

static void doc_line(Lexer *lexer, const char *begin, const char *end) {
    if (doc_reaches_here(lexer))
        append(&lexer->doc, "\n");
    else
        lexer->doc = (Text){0};
    const char *line = without_trailing_space(begin + (*begin == ' '), end);
    check_utf8(lexer->place, line);
    append(&lexer->doc, line);
    lexer->doc_end = lexer->place;
}

static void line_comment(Lexer *lexer) {
    const char *end = end_of_line(lexer->at);
    check_continuation(lexer->place);
    if (lexer->line_is_blank && lexer->at[2] == '/' && lexer->at[3] != '/')
        doc_line(lexer, lexer->at + 3, end);
    lexer->at = end;
}

static void block_comment(Lexer *lexer) {
    for (lexer->at += 2; *lexer->at && !starts_with(lexer->at, "*/"); lexer->at++)
        lexer->place.line += *lexer->at == '\n';
    lexer->at += *lexer->at ? 2 : 0;
    lexer->spaced = true;
}

static void white_space(Lexer *lexer) {
    if (*lexer->at++ == '\n') {
        lexer->place.line++;
        lexer->line_is_blank = true;
    }
    lexer->spaced = true;
}

static void step(Lexer *lexer) {
    const char *at = lexer->at;
    if (isspace((unsigned char)*at))
        white_space(lexer);
    else if (*at == '#' && lexer->line_is_blank)
        directive(lexer);
    else if (starts_with(at, "//"))
        line_comment(lexer);
    else if (starts_with(at, "/*"))
        block_comment(lexer);
    else if (isdigit((unsigned char)at[*at == '.']))
        add_token(lexer, TOKEN_NUMBER, end_of_number(at));
    else if (is_word_character(*at))
        add_token(lexer, TOKEN_WORD, end_of_word(at));
    else if (*at == '"' || *at == '\'')
        add_token(lexer, *at == '"' ? TOKEN_STRING : TOKEN_CHARACTER, end_of_quoted(lexer));
    else
        add_token(lexer, TOKEN_PUNCTUATION, at + 1);
}

Span lex(const char *preprocessed, Strings *files) {
    Lexer lexer = {
        .at = preprocessed, .place = {"<list>", 1}, .line_is_blank = true, .files = files};
    while (*lexer.at && lexer.tokens.count <= MAX_TOKENS)
        step(&lexer);
    if (lexer.tokens.count > MAX_TOKENS) {
        error_at(lexer.place, "the list has more than %d tokens", MAX_TOKENS);
        lexer.tokens.count = 0;
    }
    add_token(&lexer, TOKEN_END, lexer.at);
    return (Span){lexer.tokens.items, lexer.tokens.items + lexer.tokens.count - 1};
}
