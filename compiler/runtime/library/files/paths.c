/* The names of files, from POSIX: their parts, their full form, and new ones for temporary files. */
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../system/call.h"

static char *trim_slashes(char *path, size_t length) {
    while (length > 1 && path[length - 1] == '/') length--;
    if (path[length]) path[length] = 0;
    return path;
}

char *basename(char *path) {
    if (!path || !*path) return ".";
    char *slash = strrchr(trim_slashes(path, strlen(path)), '/');
    return slash && slash[1] ? slash + 1 : path;
}

char *dirname(char *path) {
    char *slash = path ? strrchr(trim_slashes(path, strlen(path)), '/') : NULL;
    return slash ? trim_slashes(path, slash + 1 - path) : ".";
}

/* If it is given no buffer, this allocates one, as glibc's does. */
char *getcwd(char *buffer, size_t size) {
    char own[PATH_MAX];
    if (buffer && size == 0) return errno = EINVAL, NULL;
    if (CALL(getcwd, buffer ? buffer : own, buffer || size ? smaller(size, PATH_MAX) : PATH_MAX) < 0) return NULL;
    if (!buffer && (buffer = malloc(size ? size : strlen(own) + 1))) strcpy(buffer, own);
    return buffer;
}

/* `done` is the part that is resolved, without a slash at its end. What is left lies at the end of `rest`, so that
   the target of a link can be put before it. */
char *realpath(const char *path, char *result) {
    enum { MAX_LINKS = 40 };
    char done[PATH_MAX], rest[PATH_MAX];
    if (!path || !*path) return errno = path ? ENOENT : EINVAL, NULL;
    if (strlen(path) >= PATH_MAX) return errno = ENAMETOOLONG, NULL;
    if (*path != '/' && !getcwd(done, sizeof done)) return NULL;
    size_t length = *path == '/' || !done[1] ? 0 : strlen(done);
    char *next = strcpy(rest + PATH_MAX - 1 - strlen(path), path);
    for (int links = 0; *(next += strspn(next, "/"));) {
        size_t part = strcspn(next, "/");
        const char *name = next;
        next += part;
        if (part <= 2 && strncmp(name, "..", part) == 0) {
            while (part == 2 && length > 0 && done[--length] != '/') continue;
            continue;
        }
        if (length + part + 2 > PATH_MAX) return errno = ENAMETOOLONG, NULL;
        done[length] = '/';
        *(char *)mempcpy(done + length + 1, name, part) = 0;
        struct stat status;
        if (lstat(done, &status) < 0) {
            /* The folders above one that the program was given are hidden from it, but they are no links. */
            if (errno != EACCES || !*next) return NULL;
            status.st_mode = S_IFDIR;
        }
        if (!S_ISLNK(status.st_mode)) {
            if (*next && !S_ISDIR(status.st_mode)) return errno = ENOTDIR, NULL;
            length += 1 + part;
            continue;
        }
        ssize_t size = readlink(done, rest, next - rest);
        if (size < 0) return NULL;
        if (size == next - rest || ++links > MAX_LINKS) return errno = links > MAX_LINKS ? ELOOP : ENAMETOOLONG, NULL;
        next = memmove(next - size, rest, size);
        if (*next == '/') length = 0;
    }
    if (length == 0) done[length++] = '/';
    done[length] = 0;
    return result ? strcpy(result, done) : strdup(done);
}

/* Tries names in a fixed order, so that every run is the same. Returns the result of `create`. */
static int create_unique(char *pattern, size_t suffix_length, int (*create)(const char *)) {
    enum { LETTERS = 6, MAX_TRIES = 100000 };
    static unsigned serial;
    size_t length = strlen(pattern);
    if (length < LETTERS || suffix_length > length - LETTERS) return posix_result(-EINVAL);
    char *letters = pattern + length - suffix_length - LETTERS;
    if (strncmp(letters, "XXXXXX", LETTERS) != 0) return posix_result(-EINVAL);
    int result, tries = 0;
    do {
        for (unsigned digits = serial++, i = 0; i < LETTERS; i++, digits /= 26) letters[i] = 'a' + digits % 26;
        result = create(pattern);
    } while (result < 0 && errno == EEXIST && ++tries < MAX_TRIES);
    return result;
}

static int create_file(const char *path) { return open(path, O_RDWR | O_CREAT | O_EXCL, 0600); }
static int create_folder(const char *path) { return mkdir(path, 0700); }

int mkstemps(char *pattern, int suffix_length) { return create_unique(pattern, suffix_length, create_file); }
int mkstemp(char *pattern) { return mkstemps(pattern, 0); }
char *mkdtemp(char *pattern) { return create_unique(pattern, 0, create_folder) < 0 ? NULL : pattern; }
