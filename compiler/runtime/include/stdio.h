/* Input and output (C11 7.21). */
#ifndef _STDIO_H
#define _STDIO_H

#include <bits/large_files.h>

typedef unsigned size_t;
typedef struct _IO_FILE FILE;
typedef struct { long __offset, __state[2]; } fpos_t;

#define NULL ((void *)0)
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define FOPEN_MAX 16
#define L_tmpnam 20
#define TMP_MAX 238328
#define P_tmpdir "/tmp"
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

int remove(const char *);
int rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);

FILE *fopen(const char *, const char *);
FILE *freopen(const char *, const char *, FILE *);
int fclose(FILE *);
int fflush(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);

int printf(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
int fprintf(FILE *, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int sprintf(char *, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int snprintf(char *, size_t, const char *, ...) __attribute__((__format__(__printf__, 3, 4)));
int vprintf(const char *, __builtin_va_list);
int vfprintf(FILE *, const char *, __builtin_va_list);
int vsprintf(char *, const char *, __builtin_va_list);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);
int scanf(const char *, ...) __attribute__((__format__(__scanf__, 1, 2)));
int fscanf(FILE *, const char *, ...) __attribute__((__format__(__scanf__, 2, 3)));
int sscanf(const char *, const char *, ...) __attribute__((__format__(__scanf__, 2, 3)));
int vscanf(const char *, __builtin_va_list);
int vfscanf(FILE *, const char *, __builtin_va_list);
int vsscanf(const char *, const char *, __builtin_va_list);

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
char *fgets(char *, int, FILE *);
int fputs(const char *, FILE *), puts(const char *);
size_t fread(void *, size_t, size_t, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);

int fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *), fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
int feof(FILE *), ferror(FILE *);

/* From POSIX and older C. A program may use these names for things of its own. */
__attribute__((__mipskit_replaceable__)) int getline(char **, size_t *, FILE *),
    getdelim(char **, size_t *, int, FILE *), fileno(FILE *), dprintf(int, const char *, ...),
    asprintf(char **, const char *, ...), vasprintf(char **, const char *, __builtin_va_list),
    vdprintf(int, const char *, __builtin_va_list), fseeko(FILE *, long, int), pclose(FILE *),
    renameat(int, const char *, int, const char *), getc_unlocked(FILE *), getchar_unlocked(void),
    putc_unlocked(int, FILE *), putchar_unlocked(int), ftrylockfile(FILE *);
__attribute__((__mipskit_replaceable__)) FILE *fdopen(int, const char *), *popen(const char *, const char *),
    *fmemopen(void *, size_t, const char *), *open_memstream(char **, size_t *);
__attribute__((__mipskit_replaceable__)) void flockfile(FILE *), funlockfile(FILE *), setlinebuf(FILE *);
__attribute__((__mipskit_replaceable__)) long ftello(FILE *);
__attribute__((__mipskit_replaceable__)) char *gets(char *);
__attribute__((__mipskit_replaceable__)) typedef int ssize_t;
__attribute__((__mipskit_replaceable__)) typedef long off_t;

#endif
