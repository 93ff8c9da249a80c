// The IR module at the top of a MIR file. It is the input's own text, without comments: a test's
// check lines are comments, and must not turn up in the output.
#include "mir/print.h"

#include "read/input.h"

typedef struct {
    Buffer *out;
    uint32_t margin; // The indentation of the first line, which the others lose.
    uint32_t blanks; // Held back until something follows them.
    bool has_margin;
    bool line_has_text;
    bool in_string;
    bool in_comment;
} Copier;

static void copy_visible(Copier *copier, char character) {
    if (!copier->line_has_text) {
        copier->margin = copier->has_margin ? copier->margin : copier->blanks;
        copier->blanks = 2 + copier->blanks - MIN(copier->blanks, copier->margin);
    }
    memset(buffer_extend(copier->out, copier->blanks), ' ', copier->blanks);
    buffer_char(copier->out, character);
    copier->blanks = 0;
    copier->has_margin = copier->line_has_text = true;
}

static void copy_character(Copier *copier, char character) {
    if (copier->in_string && (character == '\n' || character == '\r')) {
        // A line of its own would be indented.
        for (const char *escape = character == '\n' ? "\\0A" : "\\0D"; *escape; escape++)
            copy_visible(copier, *escape);
        return;
    }
    if (character == '\n' || character == '\r') {
        if (copier->line_has_text)
            buffer_char(copier->out, '\n');
        *copier = (Copier){copier->out, copier->margin, .has_margin = copier->has_margin};
        return;
    }
    copier->in_comment |= character == ';' && !copier->in_string;
    if (copier->in_comment)
        return;
    if (character == ' ' || (character == '\t' && !copier->in_string)) {
        copier->blanks++;
        return;
    }
    copy_visible(copier, character);
    copier->in_string ^= character == '"';
}

static void copy_text(Copier *copier, const char *start, const char *end) {
    for (; start < end; start++)
        copy_character(copier, *start);
}

// The length of the comment between slashes and stars that starts the text, or 0.
static uint32_t block_comment_length(const Copier *copier, String text) {
    if (copier->in_string || copier->in_comment || !string_starts_with(text, "/*"))
        return 0;
    for (uint32_t end = strlen("/**/"); end <= text.length; end++)
        if (text.bytes[end - 2] == '*' && text.bytes[end - 1] == '/')
            return end;
    return text.length;
}

void print_mir_module(String text, const Module *module, Buffer *out) {
    static const char empty_body[] = "{ unreachable }";
    // Globals are numbered by their first mention, so bodies are found by where they start.
    IntMap body_ends = {0};
    if (module)
        VEC_FOR_EACH (global, &module->globals)
            if (global->kind == GLOBAL_FUNCTION && global->defined)
                *int_map_slot(out->arena, &body_ends, global->body_start) = global->body_end;

    Copier copier = {.out = out};
    uint32_t start = out->count;
    buffer_text(out, "--- |\n");
    for (uint32_t next = byte_order_mark_length(text); next < text.length;) {
        uint32_t body_end = text.bytes[next] == '{' ? int_map_get(&body_ends, next) : 0;
        uint32_t comment =
            block_comment_length(&copier, (String){text.bytes + next, text.length - next});
        if (body_end)
            copy_text(&copier, empty_body, empty_body + strlen(empty_body));
        else
            copy_character(&copier, comment ? ' ' : text.bytes[next]);
        next = body_end ? body_end : next + MAX(comment, 1);
    }
    copy_character(&copier, '\n');
    buffer_text(out, "...\n");
    if (!copier.has_margin) // There were only comments.
        out->count = start;
}
