/* Reading folders, and walking trees of them, from POSIX. */
#define _LARGEFILE64_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../system/call.h"

struct __folder {
    int descriptor, next, end;
    struct dirent entry;
    _Alignas(struct dirent64) byte records[2048];
};

DIR *fdopendir(int descriptor) {
    DIR *folder = malloc(sizeof *folder);
    if (folder) folder->descriptor = descriptor, folder->next = folder->end = 0;
    return folder;
}

DIR *opendir(const char *path) {
    int descriptor = CALL(open, path, O_RDONLY | O_DIRECTORY, 0);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder && descriptor >= 0) close(descriptor);
    return folder;
}

/* The kernel's records have this layout, with only as much room as each name needs. */
struct dirent64 *readdir64(DIR *folder) {
    if (folder->next >= folder->end) {
        folder->next = 0;
        folder->end = CALL(getdents64, folder->descriptor, folder->records, sizeof folder->records);
        if (folder->end <= 0) return NULL;
    }
    struct dirent64 *record = (struct dirent64 *)(folder->records + folder->next);
    folder->next += record->d_reclen;
    return record;
}

struct dirent *readdir(DIR *folder) {
    struct dirent64 *record = readdir64(folder);
    struct dirent *entry = &folder->entry;
    if (!record) return NULL;
    entry->d_ino = record->d_ino, entry->d_off = record->d_off;
    entry->d_reclen = sizeof *entry, entry->d_type = record->d_type;
    strcpy(entry->d_name, record->d_name);
    return entry;
}

void rewinddir(DIR *folder) {
    lseek(folder->descriptor, 0, SEEK_SET);
    folder->next = folder->end = 0;
}

int dirfd(DIR *folder) { return folder->descriptor; }

int closedir(DIR *folder) {
    int descriptor = folder->descriptor;
    free(folder);
    return close(descriptor);
}

int alphasort(const struct dirent **a, const struct dirent **b) { return strcmp((*a)->d_name, (*b)->d_name); }

int alphasort64(const struct dirent64 **a, const struct dirent64 **b) { return strcmp((*a)->d_name, (*b)->d_name); }

/* Does the work of scandir for either kind of entry. `size` says which. */
static int list_folder(const char *path, size_t size, void ***result, int (*is_wanted)(const void *),
                       int (*compare)(const void *, const void *)) {
    DIR *folder = opendir(path);
    if (!folder) return -1;
    void **list = NULL, *entry;
    bool is_wide = size == sizeof(struct dirent64);
    int count = 0;
    while ((entry = is_wide ? (void *)readdir64(folder) : readdir(folder))) {
        if (is_wanted && !is_wanted(entry)) continue;
        /* The list doubles whenever its length reaches a power of two. */
        void **longer = count & (count - 1) ? list : reallocarray(list, count ? 2 * count : 1, sizeof *list);
        if (!longer || !((list = longer)[count] = malloc(size))) break;
        memcpy(list[count++], entry, is_wide ? smaller(((struct dirent64 *)entry)->d_reclen, size) : size);
    }
    bool has_failed = entry || folder->end < 0;
    closedir(folder);
    if (has_failed) {
        while (count > 0) free(list[--count]);
        free(list);
        return -1;
    }
    if (compare) qsort(list, count, sizeof *list, compare);
    *result = list;
    return count;
}

int scandir(const char *path, struct dirent ***result, int (*is_wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
    return list_folder(path, sizeof(struct dirent), (void ***)result, (void *)is_wanted, (void *)compare);
}

int scandir64(const char *path, struct dirent64 ***result, int (*is_wanted)(const struct dirent64 *),
              int (*compare)(const struct dirent64 **, const struct dirent64 **)) {
    return list_folder(path, sizeof(struct dirent64), (void ***)result, (void *)is_wanted, (void *)compare);
}

struct walk {
    char path[PATH_MAX];
    int flags;
    /* The visitor takes a struct stat64 in place of a struct stat. */
    bool is_wide;
    /* The visitor of ftw has no fourth parameter, and under o32 it simply ignores that argument. */
    int (*visit)(const char *, const void *, int, struct FTW *);
};

/* The chain of folders that are being walked, so that a symbolic link to one of them is not followed in a loop. */
struct ancestor {
    const struct stat *status;
    const struct ancestor *parent;
};

static int visit(struct walk *walk, const struct stat *status, int kind, struct FTW place) {
    struct stat64 wide = {0};
    if (walk->is_wide && kind != FTW_NS) (walk->flags & FTW_PHYS ? lstat64 : stat64)(walk->path, &wide);
    return walk->visit(walk->path, walk->is_wide ? (const void *)&wide : status, kind, &place);
}

static int walk_from(struct walk *walk, struct FTW place, const struct ancestor *parent) {
    struct stat status = {0};
    if ((walk->flags & FTW_PHYS ? lstat : stat)(walk->path, &status) < 0)
        return parent ? visit(walk, &status, FTW_NS, place) : -1;
    if (!S_ISDIR(status.st_mode)) return visit(walk, &status, S_ISLNK(status.st_mode) ? FTW_SL : FTW_F, place);
    for (const struct ancestor *above = parent; above; above = above->parent)
        if (above->status->st_ino == status.st_ino && above->status->st_dev == status.st_dev) return 0;
    DIR *folder = opendir(walk->path);
    if (!folder) return visit(walk, &status, FTW_DNR, place);
    int result = walk->flags & FTW_DEPTH ? 0 : visit(walk, &status, FTW_D, place);
    size_t length = strlen(walk->path), base = length + (walk->path[length - 1] != '/');
    for (struct dirent *entry; result == 0 && (entry = readdir(folder)); walk->path[length] = 0) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        walk->path[base - 1] = '/';
        if (!memccpy(walk->path + base, entry->d_name, 0, PATH_MAX - base)) result = posix_result(-ENAMETOOLONG);
        else result = walk_from(walk, (struct FTW){base, place.level + 1}, &(struct ancestor){&status, parent});
    }
    closedir(folder);
    return result == 0 && walk->flags & FTW_DEPTH ? visit(walk, &status, FTW_DP, place) : result;
}

static int start_walk(struct walk *walk, const char *path) {
    if (walk->flags & ~(FTW_PHYS | FTW_DEPTH)) return posix_result(-EINVAL);
    if (!memccpy(walk->path, path, 0, PATH_MAX)) return posix_result(-ENAMETOOLONG);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';) walk->path[--length] = 0;
    const char *slash = strrchr(walk->path, '/');
    return walk_from(walk, (struct FTW){slash ? slash + 1 - walk->path : 0, 0}, NULL);
}

int ftw(const char *path, int (*visit)(const char *, const struct stat *, int), int max_open) {
    return start_walk(&(struct walk){.visit = (void *)visit}, path);
}

int ftw64(const char *path, int (*visit)(const char *, const struct stat64 *, int), int max_open) {
    return start_walk(&(struct walk){.is_wide = true, .visit = (void *)visit}, path);
}

int nftw(const char *path, int (*visit)(const char *, const struct stat *, int, struct FTW *),
    int max_open, int flags) {
    return start_walk(&(struct walk){.flags = flags, .visit = (void *)visit}, path);
}

int nftw64(const char *path, int (*visit)(const char *, const struct stat64 *, int, struct FTW *), int max_open,
           int flags) {
    return start_walk(&(struct walk){.flags = flags, .is_wide = true, .visit = (void *)visit}, path);
}
