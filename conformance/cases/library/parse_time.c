#define _GNU_SOURCE
#include <stdio.h>
#include <time.h>

static void show(const char *text, const char *format) {
    struct tm date = {0};
    const char *rest = strptime(text, format, &date);
    if (!rest) return (void)puts("refused");
    printf("%d-%d-%d %d:%d:%d day %d, %d of the year, zone %ld, rest [%s]\n", date.tm_year, date.tm_mon, date.tm_mday,
           date.tm_hour, date.tm_min, date.tm_sec, date.tm_wday, date.tm_yday, date.tm_gmtoff, rest);
}

int main(void) {
    show("2024-02-29 13:05:09 +05:30!", "%F %T %z");
    show("tuesday, 3 MAR 70 12:01 am", "%A, %e %b %y %I:%M %p");
    show("19991231235960", "%Y%m%d%H%M%S");
    show("2023 200", "%Y %j");
    show("Thu Jan  1 07:00:00 1970", "%c");
    show("1000000000", "%s");
    show("13/01/20", "%D");
    show("5 %", "%d %%x");
    char text[26];
    printf("%s%ld\n", ctime_r(&(time_t){86400}, text), timegm(&(struct tm){.tm_year = 100, .tm_mday = 1}));
}
