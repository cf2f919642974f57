#include "comments.h"

#include "base/diagnostic.h"
#include "encoding.h"
#include "scan.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Text text;
    Place end;
} Doc;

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

// One line, such as an #if, may stand between documentation and what it documents.
static bool reaches(const Doc *doc, Place place) {
    return doc->text.data && equal(doc->end.file, place.file) && place.line - doc->end.line <= 2;
}

static void line_comment(Doc *doc, Piece comment) {
    check_continuation(comment.place);
    if (!comment.starts_line || comment.begin[2] != '/' || comment.begin[3] == '/')
        return;
    if (reaches(doc, comment.place))
        append(&doc->text, "\n");
    else
        doc->text = (Text){0};
    const char *begin = comment.begin + strlen("///");
    const char *line = without_trailing_space(begin + (*begin == ' '), comment.end);
    check_utf8(comment.place, line);
    append(&doc->text, line);
    doc->end = comment.place;
}

Map read_documentation(const char *preprocessed_with_comments) {
    Map found = {0};
    Doc doc = {0};
    for (Scanner scanner = {preprocessed_with_comments, {"<list>", 1}, false}; *scanner.at;) {
        Piece piece = next_piece(&scanner);
        if (starts_directive(piece)) {
            take_directive(&scanner, piece);
        } else if (starts_with(piece.begin, "//")) {
            line_comment(&doc, piece);
        } else if (piece.kind != TOKEN_COMMENT) {
            if (reaches(&doc, piece.place))
                map_put(&found, spelt_place(piece.place), doc.text.data);
            doc.text = (Text){0};
        }
    }
    return found;
}
