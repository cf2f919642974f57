#include "lex.h"

#include "base/bounds.h"
#include "base/diagnostic.h"
#include "encoding.h"
#include "scan.h"

#include <string.h>

typedef struct {
    Scanner scanner;
    LIST(Token) tokens;
    Map seen_files;
    Lexed *result;
} Lexer;

static void add_token(Lexer *lexer, Piece piece) {
    const char *text = substring(piece.begin, piece.end);
    if (piece.kind == TOKEN_WORD || piece.kind == TOKEN_NUMBER)
        check_word(piece.place, text);
    if (piece.is_unclosed)
        error_at(piece.place, "missing closing %c", piece.kind == TOKEN_CHARACTER ? '\'' : '"');
    PUSH(lexer->tokens, ((Token){piece.kind, text, piece.place, piece.spaced}));
}

static void note_file(Lexer *lexer, const char *file) {
    if (is_built_in(file) || map_get(&lexer->seen_files, file))
        return;
    map_put(&lexer->seen_files, file, lexer);
    if (!fault_of_file(file)) // #line can name any file
        PUSH(lexer->result->files, file);
}

static void note_macro(Lexer *lexer, const char *definition, Place place) {
    const char *name = substring(definition, end_of_word(definition));
    PUSH(lexer->result->macros, ((Macro){name, definition, place}));
    if (is_one_of(name, PREDEFINED_KEYWORDS) && !is_built_in(place.file))
        error_at(place,
                 "this definition would erase the %s entries after it; put it under '#ifndef %s', "
                 "and '#undef %s' only at the end of the outermost list",
                 name, name, name);
}

static void directive(Lexer *lexer, Piece hash) {
    const char *line = take_directive(&lexer->scanner, hash);
    if (starts_with(line, "#pragma"))
        PUSH(lexer->tokens, ((Token){TOKEN_PRAGMA, line, hash.place, true}));
    else if (starts_with(line, "#define "))
        note_macro(lexer, line + strlen("#define "), hash.place);
    note_file(lexer, lexer->scanner.place.file);
}

Lexed lex(const char *preprocessed) {
    Lexed result = {0};
    Lexer lexer = {.scanner = {preprocessed, {"<list>", 1}, false}, .result = &result};
    while (*lexer.scanner.at && lexer.tokens.count <= MAX_TOKENS) {
        Piece piece = next_piece(&lexer.scanner);
        if (starts_directive(piece))
            directive(&lexer, piece);
        else if (piece.kind != TOKEN_COMMENT && piece.kind != TOKEN_END)
            add_token(&lexer, piece);
    }
    if (lexer.tokens.count > MAX_TOKENS) {
        error_at(lexer.scanner.place, "the list has more than %d tokens", MAX_TOKENS);
        lexer.tokens.count = 0;
    }
    PUSH(lexer.tokens, ((Token){TOKEN_END, "", lexer.scanner.place, true}));
    result.tokens = (Span){lexer.tokens.items, lexer.tokens.items + lexer.tokens.count - 1};
    return result;
}

Span tokens_of(const char *text, Place place) {
    LIST(Token) tokens = {0};
    Scanner scanner = {text, place, false};
    for (Piece piece; (piece = next_piece(&scanner)).kind != TOKEN_END;)
        PUSH(tokens, ((Token){piece.kind, substring(piece.begin, piece.end), place, piece.spaced}));
    PUSH(tokens, ((Token){TOKEN_END, "", place, true}));
    return (Span){tokens.items, tokens.items + tokens.count - 1};
}
