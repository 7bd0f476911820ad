/* Folders, links and temporary files, in a folder that starts empty. */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int removed;

static int find_two(const char *path, const struct stat64 *status, int kind, struct FTW *place) {
    return S_ISREG(status->st_mode) && strcmp(path + place->base, "two.c") == 0 ? 2 : 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return removed++, remove(path);
}

int main(void) {
    char folder[] = "workXXXXXX", file[] = "a/fileXXXXXX", text[16] = {0};
    assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("a", 0777) == 0 && mkdir("a/b", 0777) == 0);
    assert(mkdir("a", 0777) == -1 && errno == EEXIST);

    int descriptor = mkstemp(file);
    struct stat status, other;
    assert(pwrite(descriptor, "stored", 6, 4) == 6 && pread(descriptor, text, 3, 5) == 3 && !strcmp(text, "tor"));
    assert(ftruncate(descriptor, 8) == 0 && fsync(descriptor) == 0 && flock(descriptor, LOCK_EX) == 0);
    assert(fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0);
    assert(fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 8);
    char *mapped = mmap(NULL, 8, PROT_READ, MAP_PRIVATE, descriptor, 0);
    assert(mapped != MAP_FAILED && mapped[4] == 's' && munmap(mapped, 8) == 0);
    assert(fclose(fdopen(descriptor, "r+")) == 0 && !fdopen(descriptor, "r") && errno == EBADF);

    assert(rename(file, "a/b/one.c") == 0 && symlink("a/b", "short") == 0 && close(creat("a/two.c", 0666)) == 0);
    assert(fstatat(AT_FDCWD, "short/one.c", &other, 0) == 0 && other.st_ino == status.st_ino && other.st_size == 8);
    assert(lstat("short", &other) == 0 && S_ISLNK(other.st_mode) && access("a/none", F_OK) == -1);
    char *here = getcwd(NULL, 0), *full = realpath("./short/../b//one.c", NULL);
    assert(here && full && !strncmp(here, full, strlen(here)) && !strcmp(full + strlen(here), "/a/b/one.c"));
    assert(access(full, R_OK) == 0 && !realpath("a/none", NULL) && errno == ENOENT);

    struct dirent **entries;
    int count = scandir("a", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) printf("%s ", entries[i]->d_name);
    DIR *open = opendir("a");
    while (readdir(open)) count--;
    rewinddir(open);
    assert(count == 0 && readdir(open) && closedir(open) == 0 && !opendir("a/two.c") && errno == ENOTDIR);

    struct dirent64 **wide_entries;
    assert(scandir64("a", &wide_entries, NULL, alphasort64) > 2 && strcmp(wide_entries[1]->d_name, "..") == 0);
    assert(nftw64("a", find_two, 4, FTW_PHYS) == 2);
    glob64_t wide_found;
    assert(glob64("a/tw?.c", 0, NULL, &wide_found) == 0 && wide_found.gl_pathc == 1);
    globfree64(&wide_found);

    glob_t found;
    assert(glob("*/*.c", 0, NULL, &found) == 0 && glob("a/?", GLOB_APPEND | GLOB_MARK, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) printf("%s ", found.gl_pathv[i]);
    globfree(&found);
    assert(glob("*.h", 0, NULL, &found) == GLOB_NOMATCH);

    FILE *lines = fopen("a/two.c", "w");
    assert(setvbuf(lines, NULL, _IOLBF, BUFSIZ) == 0 && fputs("a", lines) >= 0 && putc('b', lines) == 'b');
    assert(stat("a/two.c", &other) == 0 && other.st_size == 0 && putc('\n', lines) == '\n');
    assert(stat("a/two.c", &other) == 0 && other.st_size == 3 && fclose(lines) == 0);

    int ends[2];
    assert(pipe(ends) == 0 && write(ends[1], "up", 3) == 3 && read(ends[0], text, 16) == 3 && !strcmp(text, "up"));
    assert(chdir("..") == 0 && nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS) == 0);
    printf("%d\n", removed);
}
