/* The shell's patterns, from POSIX: matching one name, and finding the files that match. */
#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wctype.h>

#include "../internal.h"

static int folded(int c, int flags) { return flags & FNM_CASEFOLD ? tolower(c) : c; }

/* Takes the next character of a pattern, after any backslash that quotes it. */
static int take(const char **pattern, int flags) {
    if (**pattern == '\\' && (*pattern)[1] && !(flags & FNM_NOESCAPE)) ++*pattern;
    return folded((byte)*(*pattern)++, flags);
}

/* Takes a class such as "[:digit:]" if there is one, and says through `found` whether `c` is in it. */
static bool take_class(const char **pattern, int c, bool *found) {
    const char *end = strncmp(*pattern, "[:", 2) == 0 ? strstr(*pattern + 2, ":]") : NULL;
    char name[8] = {0};
    wctype_t class = end ? wctype(memcpy(name, *pattern + 2, smaller(end - (*pattern + 2), sizeof name - 1))) : 0;
    if (class) *pattern = end + 2, *found |= iswctype(c, class);
    return class != 0;
}

/* Returns the rest of the pattern if its first item matches `c`, and otherwise null. */
static const char *match_item(const char *pattern, int c, bool is_wild, int flags) {
    if (*pattern == '?') return is_wild ? pattern + 1 : NULL;
    if (*pattern == '[') {
        bool negated = pattern[1] == '!' || pattern[1] == '^', found = false;
        const char *first = pattern + 1 + negated, *next = first;
        while (*next && (*next != ']' || next == first)) {
            if (take_class(&next, c, &found)) continue;
            int low = take(&next, flags), high = low;
            if (next[0] == '-' && next[1] && next[1] != ']') next++, high = take(&next, flags);
            found |= low <= folded(c, flags) && folded(c, flags) <= high;
        }
        /* A bracket that is never closed is an ordinary character. */
        if (*next) return is_wild && found != negated ? next + 1 : NULL;
    }
    return *pattern && take(&pattern, flags) == folded(c, flags) ? pattern : NULL;
}

/* Returns whether the character at `text` is one that no wildcard may match. */
static bool is_protected(const char *text, const char *start, int flags) {
    bool starts_name = text == start || (flags & FNM_PATHNAME && text[-1] == '/');
    return (*text == '/' && flags & FNM_PATHNAME) || (*text == '.' && flags & FNM_PERIOD && starts_name);
}

/* On a mismatch, only the latest star needs to take one more character, so the time is never exponential. */
int fnmatch(const char *pattern, const char *start, int flags) {
    const char *text = start, *after_star = NULL, *star_end = NULL;
    while (*text || *pattern) {
        const char *next = NULL;
        if (*pattern == '*' && (*text != '.' || !is_protected(text, start, flags))) {
            after_star = ++pattern, star_end = text;
            continue;
        }
        if (*text && *pattern != '*') next = match_item(pattern, (byte)*text, !is_protected(text, start, flags), flags);
        if (next) pattern = next, text++;
        else if (!after_star || !*star_end || is_protected(star_end, start, flags)) return FNM_NOMATCH;
        else pattern = after_star, text = ++star_end;
    }
    return 0;
}

struct search {
    glob_t *found;
    int flags;
    int (*on_error)(const char *, int);
    char path[PATH_MAX + 2];
};

static int add_path(glob_t *found, const char *path) {
    size_t count = found->gl_offs + found->gl_pathc;
    char **list = reallocarray(found->gl_pathv, count + 2, sizeof *list);
    if (!list) return GLOB_NOSPACE;
    if (!found->gl_pathv) memset(list, 0, count * sizeof *list);
    found->gl_pathv = list;
    if (!(list[count] = strdup(path))) return GLOB_NOSPACE;
    list[count + 1] = NULL;
    found->gl_pathc++;
    return 0;
}

/* Finds what matches `pattern` below the first `length` bytes of the search's path. */
static int search_below(struct search *search, size_t length, const char *pattern) {
    char *path = search->path, part[NAME_MAX + 1];
    int match_flags = FNM_PERIOD | (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0), result = 0;
    while (*pattern && length < PATH_MAX && (*pattern == '/' || strcspn(pattern, "*?[") >= strcspn(pattern, "/")))
        path[length++] = take(&pattern, match_flags);
    path[length] = 0;
    if (!*pattern) {
        struct stat status;
        if (lstat(path, &status) < 0) return 0;
        if (search->flags & GLOB_MARK && path[length - 1] != '/' && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            strcat(path, "/");
        return add_path(search->found, path);
    }
    size_t part_length = strcspn(pattern, "/");
    if (part_length > NAME_MAX || length + NAME_MAX >= PATH_MAX) return 0;
    *(char *)mempcpy(part, pattern, part_length) = 0;
    DIR *folder = opendir(length ? path : ".");
    if (!folder) {
        if (errno == ENOTDIR) return 0;
        bool stops = (search->on_error && search->on_error(path, errno)) || search->flags & GLOB_ERR;
        return stops ? GLOB_ABORTED : 0;
    }
    for (struct dirent *entry; result == 0 && (entry = readdir(folder));)
        if (fnmatch(part, entry->d_name, match_flags) == 0)
            result = search_below(search, stpcpy(path + length, entry->d_name) - path, pattern + part_length);
    closedir(folder);
    return result;
}

static int compare_paths(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    if (!(flags & GLOB_APPEND)) *found = (glob_t){.gl_offs = flags & GLOB_DOOFFS ? found->gl_offs : 0};
    size_t earlier = found->gl_pathc;
    int result = search_below(&(struct search){found, flags, on_error}, 0, pattern);
    if (result != 0) return result;
    if (found->gl_pathc == earlier) return flags & GLOB_NOCHECK ? add_path(found, pattern) : GLOB_NOMATCH;
    if (!(flags & GLOB_NOSORT))
        qsort(found->gl_pathv + found->gl_offs + earlier, found->gl_pathc - earlier, sizeof(char *), compare_paths);
    return 0;
}

void globfree(glob_t *found) {
    for (size_t i = 0; i < found->gl_pathc; i++) free(found->gl_pathv[found->gl_offs + i]);
    free(found->gl_pathv);
    found->gl_pathv = NULL, found->gl_pathc = 0;
}
