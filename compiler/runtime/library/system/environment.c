/* Changing the environment, from POSIX. An old entry is never freed, since getenv may have handed it out. */
#include <stdlib.h>
#include <string.h>

#include "system.h"

static bool is_name(const char *name) { return name && *name && !strchr(name, '='); }

/* Returns the entry whose name is the first `length` bytes of `name`, or else the null pointer that ends the list. */
static char **find(const char *name, size_t length) {
    static char *empty[1];
    if (!environ) environ = empty;
    char **entry = environ;
    while (*entry && (strncmp(*entry, name, length) != 0 || (*entry)[length] != '=')) entry++;
    return entry;
}

int unsetenv(const char *name) {
    if (!is_name(name)) return posix_result(-EINVAL);
    for (char **entry; *(entry = find(name, strlen(name)));)
        for (; *entry; entry++) entry[0] = entry[1];
    return 0;
}

int putenv(char *text) {
    static char **own_list;
    const char *equals = strchr(text, '=');
    if (!equals) return unsetenv(text);
    char **entry = find(text, equals - text);
    if (*entry) return *entry = text, 0;
    size_t count = entry - environ;
    char **list = malloc((count + 2) * sizeof *list);
    if (!list) return -1;
    memcpy(list, environ, count * sizeof *list);
    list[count] = text, list[count + 1] = NULL;
    free(own_list);
    environ = own_list = list;
    return 0;
}

int setenv(const char *name, const char *value, int overwrites) {
    if (!is_name(name)) return posix_result(-EINVAL);
    if (!overwrites && getenv(name)) return 0;
    char *text = malloc(strlen(name) + strlen(value) + 2);
    if (!text) return -1;
    strcpy(stpcpy(stpcpy(text, name), "="), value);
    return putenv(text);
}
