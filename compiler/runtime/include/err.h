/* BSD's messages on standard error. Those whose names end in x leave out the text for errno. */
#ifndef _ERR_H
#define _ERR_H

void warn(const char *, ...), warnx(const char *, ...);
void vwarn(const char *, __builtin_va_list), vwarnx(const char *, __builtin_va_list);
_Noreturn void err(int, const char *, ...), errx(int, const char *, ...);
_Noreturn void verr(int, const char *, __builtin_va_list), verrx(int, const char *, __builtin_va_list);

#endif
