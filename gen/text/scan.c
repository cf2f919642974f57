#include "scan.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_RAW_DELIMITER = 16 };

static const char *end_of_line(const char *at) {
    return at + strcspn(at, "\n");
}

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '\\' || (c & 0x80);
}

const char *end_of_word(const char *at) {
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

static Piece up_to(TokenKind kind, const char *from, const char *closer) {
    const char *found = strstr(from, closer);
    return (Piece){.kind = kind,
                   .end = found ? found + strlen(closer) : from + strlen(from),
                   .is_unclosed = !found};
}

static Piece quoted(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != '\n' && *at != *quote)
        at += at[0] == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    return (Piece){.kind = *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER,
                   .end = at + (*at == *quote),
                   .is_unclosed = *at != *quote};
}

// R"x(...)x" is one string, whatever it holds.
static Piece word_or_raw_string(const char *at) {
    const char *end = end_of_word(at);
    if (*end == '"' && is_one_of(substring(at, end), "R LR uR UR u8R")) {
        const char *delimiter = end + 1, *opener = delimiter + strcspn(delimiter, "( \n");
        if (*opener == '(' && opener - delimiter <= LONGEST_RAW_DELIMITER)
            return up_to(TOKEN_STRING, opener, format(")%s\"", substring(delimiter, opener)));
    }
    return (Piece){.kind = TOKEN_WORD, .end = end};
}

static Piece piece_at(const char *at) {
    if (!*at)
        return (Piece){.kind = TOKEN_END, .end = at};
    if (starts_with(at, "//"))
        return (Piece){.kind = TOKEN_COMMENT, .end = end_of_line(at)};
    if (starts_with(at, "/*"))
        return up_to(TOKEN_COMMENT, at + 2, "*/");
    if (isdigit((unsigned char)at[*at == '.']))
        return (Piece){.kind = TOKEN_NUMBER, .end = end_of_number(at)};
    if (is_word_character(*at))
        return word_or_raw_string(at);
    if (*at == '"' || *at == '\'')
        return quoted(at);
    return (Piece){.kind = TOKEN_PUNCTUATION, .end = at + 1};
}

Piece next_piece(Scanner *scanner) {
    const char *start = scanner->at;
    for (; isspace((unsigned char)*scanner->at); scanner->at++)
        if (*scanner->at == '\n') {
            scanner->place.line++;
            scanner->line_has_token = false;
        }
    Piece piece = piece_at(scanner->at);
    piece.begin = scanner->at;
    piece.place = scanner->place;
    piece.spaced = piece.begin > start;
    piece.starts_line = !scanner->line_has_token;
    for (; scanner->at < piece.end; scanner->at++)
        scanner->place.line += *scanner->at == '\n';
    scanner->line_has_token |= piece.kind != TOKEN_COMMENT;
    return piece;
}

bool starts_directive(Piece piece) {
    return piece.starts_line && piece.begin[0] == '#' && piece.begin[1] != '#';
}

const char *take_directive(Scanner *scanner, Piece hash) {
    scanner->at = end_of_line(hash.begin);
    const char *line = substring(hash.begin, scanner->at);
    Marker marker;
    if (read_marker(line, &marker)) // whose own line has yet to end
        scanner->place = (Place){marker.place.file, marker.place.line - 1};
    return line;
}
