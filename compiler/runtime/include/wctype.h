/* The classes of wide characters (part of C11 7.30), in the "C" locale, where only ASCII belongs to any. */
#ifndef _WCTYPE_H
#define _WCTYPE_H

typedef unsigned wint_t;

#define WEOF 0xffffffffU

int iswalnum(wint_t), iswalpha(wint_t), iswblank(wint_t), iswcntrl(wint_t), iswdigit(wint_t), iswgraph(wint_t);
int iswlower(wint_t), iswprint(wint_t), iswpunct(wint_t), iswspace(wint_t), iswupper(wint_t), iswxdigit(wint_t);
typedef unsigned long wctype_t;
wctype_t wctype(const char *);
int iswctype(wint_t, wctype_t);
wint_t towlower(wint_t), towupper(wint_t);

#endif
