/* Loading shared libraries, from POSIX. Every program here is static, so dlopen fails. */
#ifndef _DLFCN_H
#define _DLFCN_H

#define RTLD_LAZY 1
#define RTLD_NOW 2
#define RTLD_GLOBAL 4
#define RTLD_LOCAL 0
#define RTLD_DEFAULT ((void *)0)

void *dlopen(const char *, int), *dlsym(void *, const char *);
char *dlerror(void);
int dlclose(void *);

#endif
