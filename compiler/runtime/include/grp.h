/* The list of groups, from POSIX. It is empty. */
#ifndef _GRP_H
#define _GRP_H

#include <bits/types.h>

struct group {
    char *gr_name, *gr_passwd;
    gid_t gr_gid;
    char **gr_mem;
};

struct group *getgrgid(gid_t), *getgrnam(const char *);
int getgrgid_r(gid_t, struct group *, char *, size_t, struct group **);
int getgrnam_r(const char *, struct group *, char *, size_t, struct group **);
int setgroups(size_t, const gid_t *);

#endif
