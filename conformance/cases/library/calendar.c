#include <stdio.h>
#include <time.h>

int main(void) {
    char text[80];
    time_t leap_day = 951782400;
    struct tm date = *gmtime(&leap_day);
    strftime(text, sizeof text, "%A %F %T, day %j, week %V", &date);
    printf("%s\n%s", text, asctime(&date));
    date.tm_mon += 12;
    printf("%.0f", difftime(mktime(&date), leap_day) / 86400);
    printf(" %d %d\n", date.tm_mon, date.tm_mday);
}
