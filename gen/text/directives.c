#include "directives.h"

#include "scan.h"

#include <string.h>

// Joins each line that ends in a backslash to the next. Blank lines keep the later ones in place.
static const char *spliced_text(const char *path) {
    Text text = {0};
    int joined = 0;
    const char *line;
    for (Place place = {path, 1}; (line = source_line(place)); place.line++) {
        size_t length = strlen(line);
        bool continues = length > 0 && line[length - 1] == '\\';
        append_bytes(&text, line, length - continues);
        for (joined++; !continues && joined > 0; joined--)
            append(&text, "\n");
    }
    return string_of(text);
}

// Leaves `piece` at the first one of the next line.
static Span rest_of_line(Scanner *scanner, Piece *piece) {
    LIST(Token) tokens = {0};
    bool follows_comment = false;
    while (*piece = next_piece(scanner), piece->kind != TOKEN_END && !piece->starts_line) {
        Token token = {piece->kind, substring(piece->begin, piece->end), piece->place,
                       piece->spaced || follows_comment};
        follows_comment = piece->kind == TOKEN_COMMENT;
        if (!follows_comment)
            PUSH(tokens, token);
    }
    PUSH(tokens, ((Token){TOKEN_END, "", piece->place, true}));
    return (Span){tokens.items, tokens.items + tokens.count - 1};
}

Directives read_directives(const char *path) {
    Directives directives = {0};
    Scanner scanner = {spliced_text(path), {path, 1}, false};
    for (Piece piece = next_piece(&scanner); piece.kind != TOKEN_END;) {
        if (!starts_directive(piece)) {
            piece = next_piece(&scanner);
            continue;
        }
        Place place = piece.place;
        Span line = rest_of_line(&scanner, &piece);
        if (length_of(line) > 0)
            PUSH(directives, ((Directive){line.begin->text, {line.begin + 1, line.end}, place}));
    }
    return directives;
}

Span read_code(const char *path) {
    LIST(Token) tokens = {0};
    Scanner scanner = {spliced_text(path), {path, 1}, false};
    for (Piece piece = next_piece(&scanner); piece.kind != TOKEN_END;) {
        if (starts_directive(piece)) {
            rest_of_line(&scanner, &piece);
            continue;
        }
        if (piece.kind != TOKEN_COMMENT)
            PUSH(tokens, ((Token){piece.kind, substring(piece.begin, piece.end), piece.place,
                                  piece.spaced}));
        piece = next_piece(&scanner);
    }
    PUSH(tokens, ((Token){TOKEN_END, "", scanner.place, true}));
    return (Span){tokens.items, tokens.items + tokens.count - 1};
}

bool is_condition(const Directive *directive) {
    return is_one_of(directive->name, "if ifdef ifndef elif elifdef elifndef");
}

const char *spelling_of(Span tokens) {
    Text text = {0};
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        append_format(&text, "%s%s", token->spaced && token > tokens.begin ? " " : "", token->text);
    return string_of(text);
}
