/* glibc's functions for 64-bit offsets. A configure script finds them in the library, so they have to be declared. */
#if (defined _GNU_SOURCE || defined _LARGEFILE64_SOURCE) && !defined _BITS_LARGE_FILES_H
#define _BITS_LARGE_FILES_H

#include <bits/timespec.h>

typedef long long off64_t;
typedef unsigned long long ino64_t;

struct stat64 {
    unsigned long st_dev, __after_device[3];
    ino64_t st_ino;
    unsigned st_mode, st_nlink, st_uid, st_gid;
    unsigned long st_rdev, __before_size[3];
    off64_t st_size;
    struct timespec st_atim, st_mtim, st_ctim;
    long st_blksize;
    long long st_blocks, __spare[7];
};

struct dirent64 {
    ino64_t d_ino;
    off64_t d_off;
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[256];
};

struct _IO_FILE;
struct __folder;
struct __glob;
struct FTW;

struct _IO_FILE *fopen64(const char *, const char *), *tmpfile64(void);
struct _IO_FILE *freopen64(const char *, const char *, struct _IO_FILE *);
int fseeko64(struct _IO_FILE *, off64_t, int);
off64_t ftello64(struct _IO_FILE *), lseek64(int, off64_t, int);
int open64(const char *, int, ...), openat64(int, const char *, int, ...), creat64(const char *, unsigned);
int fcntl64(int, int, ...), mkstemp64(char *), truncate64(const char *, off64_t), ftruncate64(int, off64_t);
int pread64(int, void *, unsigned, off64_t), pwrite64(int, const void *, unsigned, off64_t);
int stat64(const char *, struct stat64 *), lstat64(const char *, struct stat64 *), fstat64(int, struct stat64 *);
int fstatat64(int, const char *, struct stat64 *, int);
struct dirent64 *readdir64(struct __folder *);
int alphasort64(const struct dirent64 **, const struct dirent64 **);
int scandir64(const char *, struct dirent64 ***, int (*)(const struct dirent64 *),
              int (*)(const struct dirent64 **, const struct dirent64 **));
int ftw64(const char *, int (*)(const char *, const struct stat64 *, int), int);
int nftw64(const char *, int (*)(const char *, const struct stat64 *, int, struct FTW *), int, int);
typedef struct __glob glob64_t;
int glob64(const char *, int, int (*)(const char *, int), glob64_t *);
void globfree64(glob64_t *);
void *mmap64(void *, unsigned, int, int, int, off64_t);

#endif
