/* Compiles POSIX's basic and extended regular expressions by recursive descent. It also takes GNU's \w \W \s \S \b \B
   \< and \>, and in basic expressions \+ \? and \|. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "regex.h"

enum { MAX_STEPS = 100000, MAX_DEPTH = 1000, UNBOUNDED = -1 };

struct compiler {
    regex_t *regex;
    const char *next;
    int count, capacity, depth, error;
    /* Bit n is set once group n has been closed, after which a back-reference may name it. */
    u32 closed_groups;
};

static void fail(struct compiler *compiler, int error) {
    if (!compiler->error) compiler->error = error;
    compiler->next = "";
}

/* Makes room for `count` steps at `place`. Returns the first of them, or null after an error. */
static step *make_room(struct compiler *compiler, int place, int count) {
    step **steps = &compiler->regex->__steps;
    if (!compiler->error && compiler->count + count > compiler->capacity) {
        compiler->capacity = 2 * (compiler->count + count) + 8;
        step *larger =
            compiler->count + count > MAX_STEPS ? NULL : reallocarray(*steps, compiler->capacity, sizeof(step));
        if (larger) *steps = larger;
        else fail(compiler, REG_ESPACE);
    }
    if (compiler->error) return NULL;
    memmove(*steps + place + count, *steps + place, (compiler->count - place) * sizeof(step));
    compiler->count += count;
    return *steps + place;
}

static void insert(struct compiler *compiler, int place, step new) {
    step *room = make_room(compiler, place, 1);
    if (room) *room = new;
}

static void append(struct compiler *compiler, enum operation operation, int argument) {
    insert(compiler, compiler->count, (step){operation, argument});
}

/* Returns the length of the operator if it comes next, and otherwise 0. A basic expression has a backslash before
   it. */
static int operator_length(const struct compiler *compiler, char operator) {
    bool is_escaped = !(compiler->regex->__flags & REG_EXTENDED) && operator != '*';
    return (!is_escaped || *compiler->next == '\\') && compiler->next[is_escaped] == operator ? 1 + is_escaped : 0;
}

static bool accept(struct compiler *compiler, char operator) {
    int length = operator_length(compiler, operator);
    compiler->next += length;
    return length > 0;
}

static bool ends_branch(const struct compiler *compiler) {
    return !*compiler->next || operator_length(compiler, '|') || (compiler->depth && operator_length(compiler, ')'));
}

static void add_byte(const struct compiler *compiler, step *bytes, int c) {
    int other = !(compiler->regex->__flags & REG_ICASE) ? c : isupper(c) ? tolower(c) : toupper(c);
    bytes->set[c / 32] |= 1u << c % 32, bytes->set[other / 32] |= 1u << other % 32;
}

static void add_class(const struct compiler *compiler, step *bytes, wctype_t class) {
    for (int c = 1; c < 128; c++)
        if (iswctype(c, class)) add_byte(compiler, bytes, c);
}

static void invert(const struct compiler *compiler, step *bytes) {
    for (int i = 0; i < 8; i++) bytes->set[i] = ~bytes->set[i];
    bytes->set[0] &= ~(compiler->regex->__flags & REG_NEWLINE ? 1u | 1u << '\n' : 1u);
}

/* Reads one member of a bracket expression. Returns its byte, or -1 after a class or an error. */
static int read_member(struct compiler *compiler, step *bytes) {
    const char *start = compiler->next;
    if (!*start) return fail(compiler, REG_EBRACK), -1;
    if (*start != '[' || !start[1] || !strchr(":.=", start[1])) return (byte)*compiler->next++;
    const char *end = start[2] ? strstr(start + 3, (char[]){start[1], ']', 0}) : NULL;
    if (!end) return fail(compiler, REG_EBRACK), -1;
    compiler->next = end + 2;
    if (start[1] != ':') return end == start + 3 ? (byte)start[2] : (fail(compiler, REG_ECOLLATE), -1);
    char name[8] = {0};
    wctype_t class = wctype(memcpy(name, start + 2, smaller(end - (start + 2), sizeof name - 1)));
    if (class) add_class(compiler, bytes, class);
    else fail(compiler, REG_ECTYPE);
    return -1;
}

static void read_bracket(struct compiler *compiler, step *bytes) {
    bool is_negated = *compiler->next == '^';
    compiler->next += is_negated;
    do {
        int low = read_member(compiler, bytes), high = low;
        if (compiler->next[0] == '-' && compiler->next[1] && compiler->next[1] != ']') {
            compiler->next++;
            if ((high = read_member(compiler, bytes)) < low || low < 0) fail(compiler, REG_ERANGE);
        }
        for (int c = low; c >= 0 && c <= high; c++) add_byte(compiler, bytes, c);
        if (compiler->error) return;
    } while (*compiler->next != ']');
    compiler->next++;
    if (is_negated) invert(compiler, bytes);
}

static void compile_alternatives(struct compiler *compiler);

static void compile_group(struct compiler *compiler) {
    int group = ++compiler->regex->re_nsub;
    if (++compiler->depth > MAX_DEPTH) fail(compiler, REG_ESPACE);
    append(compiler, SAVE, 2 * group);
    compile_alternatives(compiler);
    if (!accept(compiler, ')')) fail(compiler, REG_EPAREN);
    append(compiler, SAVE, 2 * group + 1);
    compiler->depth--;
    if (group <= 9) compiler->closed_groups |= 1u << group;
}

/* Compiles one atom, and returns whether it can be repeated. In a basic expression, ^ is an anchor only at the start of
   a branch, and $ only at its end. */
static bool compile_atom(struct compiler *compiler, bool is_first) {
    bool is_extended = compiler->regex->__flags & REG_EXTENDED;
    if (accept(compiler, '(')) return compile_group(compiler), true;
    if (!is_extended && accept(compiler, ')')) return fail(compiler, REG_EPAREN), false;
    if (is_extended ? strchr("*+?{", *compiler->next) != NULL : accept(compiler, '{'))
        return fail(compiler, REG_BADRPT), false;
    step bytes = {BYTES};
    int c = (byte)*compiler->next++;
    if ((c == '^' && (is_extended || is_first)) || (c == '$' && (is_extended || ends_branch(compiler))))
        return append(compiler, ANCHOR, c), false;
    if (c == '.') {
        invert(compiler, &bytes);
    } else if (c == '[') {
        read_bracket(compiler, &bytes);
    } else if (c != '\\') {
        add_byte(compiler, &bytes, c);
    } else if (!(c = (byte)*compiler->next++)) {
        fail(compiler, REG_EESCAPE);
    } else if (strchr("bB<>", c)) {
        return append(compiler, ANCHOR, c), false;
    } else if (c >= '1' && c <= '9') {
        if (!(compiler->closed_groups >> (c - '0') & 1)) fail(compiler, REG_ESUBREG);
        compiler->regex->__has_back_references = true;
        return append(compiler, BACK_REFERENCE, c - '0'), true;
    } else if (strchr("wWsS", c)) {
        add_class(compiler, &bytes, wctype(tolower(c) == 'w' ? "alnum" : "space"));
        add_byte(compiler, &bytes, tolower(c) == 'w' ? '_' : ' ');
        if (isupper(c)) invert(compiler, &bytes);
    } else {
        add_byte(compiler, &bytes, c);
    }
    insert(compiler, compiler->count, bytes);
    return true;
}

static int read_count(struct compiler *compiler, int absent) {
    if (!isdigit(*compiler->next)) return absent;
    return smaller(strtoul(compiler->next, (char **)&compiler->next, 10), INT_MAX);
}

/* Reads a repetition operator if one comes next. */
static bool read_repetition(struct compiler *compiler, int *min, int *max) {
    if (accept(compiler, '*')) return *min = 0, *max = UNBOUNDED, true;
    if (accept(compiler, '+')) return *min = 1, *max = UNBOUNDED, true;
    if (accept(compiler, '?')) return *min = 0, *max = 1, true;
    if (!accept(compiler, '{')) return false;
    const char *start = compiler->next;
    *max = *min = read_count(compiler, 0);
    if (*compiler->next == ',') compiler->next++, *max = read_count(compiler, UNBOUNDED);
    bool is_valid = compiler->next != start && *min <= RE_DUP_MAX && *max <= RE_DUP_MAX && (u32)*max >= (u32)*min;
    if (!accept(compiler, '}')) fail(compiler, strchr(compiler->next, '}') ? REG_BADBR : REG_EBRACE);
    else if (!is_valid) fail(compiler, REG_BADBR);
    return !compiler->error;
}

/* Repeats the code from `start` on. x{2,4} becomes xx(x(x)?)?, and x{2,} becomes xx with a loop around the second. */
static void repeat(struct compiler *compiler, int start, int min, int max) {
    int length = compiler->count - start, copies = max == UNBOUNDED ? min + !min : max;
    int end = start + copies * length + (copies - min) + (max == UNBOUNDED ? 2 : 0);
    if ((u64)copies * (length + 1) > MAX_STEPS) fail(compiler, REG_ESPACE);
    for (int copy = 0, original = start; copy < copies && !compiler->error; copy++) {
        step *room = copy > 0 ? make_room(compiler, compiler->count, length) : NULL;
        if (room) memcpy(room, compiler->regex->__steps + original, length * sizeof(step));
        int place = compiler->count - length;
        if (copy >= min) insert(compiler, place, (step){CHOICE, end - place}), original += copy == 0;
    }
    if (max == UNBOUNDED) append(compiler, CHOICE, 2), append(compiler, JUMP, -(length + 1));
    if (max == 0) compiler->count = start;
}

static void compile_branch(struct compiler *compiler) {
    for (bool is_first = true; !ends_branch(compiler); is_first = false) {
        int start = compiler->count, min, max;
        if (compile_atom(compiler, is_first))
            while (read_repetition(compiler, &min, &max)) repeat(compiler, start, min, max);
    }
}

static void compile_alternatives(struct compiler *compiler) {
    int start = compiler->count;
    for (compile_branch(compiler); accept(compiler, '|');) {
        insert(compiler, start, (step){CHOICE, compiler->count - start + 2});
        int jump = compiler->count;
        append(compiler, JUMP, 0);
        compile_branch(compiler);
        if (!compiler->error) compiler->regex->__steps[jump].argument = compiler->count - jump;
    }
}

int regcomp(regex_t *regex, const char *pattern, int flags) {
    *regex = (regex_t){.__flags = flags};
    struct compiler compiler = {regex, pattern};
    compile_alternatives(&compiler);
    append(&compiler, MATCH, 0);
    if (compiler.error) return regfree(regex), compiler.error;
    for (step *next = regex->__steps; next->operation != MATCH; next++)
        if (next->operation == CHOICE) next->choice_number = regex->__choices++;
    return 0;
}

void regfree(regex_t *regex) {
    free(regex->__steps);
    regex->__steps = NULL;
}

size_t regerror(int error, const regex_t *regex, char *buffer, size_t size) {
    static const char *const messages[] = {
        "Success", "No match", "Invalid regular expression", "Invalid collation character",
        "Invalid character class name", "Trailing backslash", "Invalid back reference", "Unmatched [", "Unmatched (",
        "Unmatched {", "Invalid count of repetitions", "Invalid range end", "Regular expression too big",
        "Nothing to repeat",
    };
    const char *message = messages[(unsigned)error <= REG_BADRPT ? error : REG_BADPAT];
    if (size > 0) *(char *)mempcpy(buffer, message, smaller(strlen(message), size - 1)) = 0;
    return strlen(message) + 1;
}
