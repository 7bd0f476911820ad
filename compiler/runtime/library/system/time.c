/* Date and time (C11 7.27), in the Gregorian calendar and the "C" locale. Local time is UTC. */
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "calendar.h"

int clock_gettime(int clock, struct timespec *now) { return posix_result(__system_clock(clock, now)); }

int timespec_get(struct timespec *now, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

clock_t clock(void) {
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) < 0) return -1;
    return (unsigned long)used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / 1000;
}

time_t time(time_t *copy) {
    struct timespec now;
    time_t seconds = clock_gettime(CLOCK_REALTIME, &now) < 0 ? -1 : now.tv_sec;
    if (copy) *copy = seconds;
    return seconds;
}

int gettimeofday(struct timeval *time, void *zone) {
    struct timespec now = {0, 0};
    int result = clock_gettime(CLOCK_REALTIME, &now);
    time->tv_sec = now.tv_sec;
    time->tv_usec = now.tv_nsec / 1000;
    return result;
}

double difftime(time_t end, time_t start) { return (double)end - start; }

struct tm *gmtime_r(const time_t *time, struct tm *date) {
    int days = floor_divide(*time, SECONDS_A_DAY), seconds = floor_modulo(*time, SECONDS_A_DAY);
    int year = 1971 + days / 365, month = 11;
    while (days_before_year(year) > days) year--;
    int day_of_year = days - days_before_year(year);
    while (days_before_month(year, month) > day_of_year) month--;
    *date = (struct tm){
        .tm_sec = seconds % 60, .tm_min = seconds / 60 % 60, .tm_hour = seconds / 3600,
        .tm_mday = day_of_year - days_before_month(year, month) + 1, .tm_mon = month, .tm_year = year - 1900,
        .tm_wday = floor_modulo(days + THURSDAY, 7), .tm_yday = day_of_year, .tm_zone = "UTC",
    };
    return date;
}

struct tm *gmtime(const time_t *time) {
    static struct tm date;
    return gmtime_r(time, &date);
}

struct tm *localtime(const time_t *time) { return gmtime(time); }
struct tm *localtime_r(const time_t *time, struct tm *date) { return gmtime_r(time, date); }

time_t mktime(struct tm *date) {
    long long year = 1900LL + date->tm_year + floor_divide(date->tm_mon, 12);
    if (year < 1 || year > 1000000) return posix_result(-EOVERFLOW);
    long long days = days_before_year(year) + days_before_month(year, floor_modulo(date->tm_mon, 12));
    long long hours = (days + date->tm_mday - 1) * 24 + date->tm_hour;
    long long seconds = (hours * 60 + date->tm_min) * 60 + date->tm_sec;
    time_t time = seconds;
    if (time != seconds) return posix_result(-EOVERFLOW);
    gmtime_r(&time, date);
    return time;
}

/* The ISO 8601 week belongs to the year that holds its Thursday. */
static int iso_week(const struct tm *date, int *year) {
    int thursday = date->tm_yday - (date->tm_wday + 6) % 7 + 3;
    *year = date->tm_year + 1900;
    if (thursday < 0) thursday += 365 + is_leap(--*year);
    else if (thursday >= 365 + is_leap(*year)) thursday -= 365 + is_leap((*year)++);
    return thursday / 7 + 1;
}

const char *__day_name(unsigned day) {
    static const char names[][10] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
    return day < 7 ? names[day] : "?";
}

const char *__month_name(unsigned month) {
    static const char names[][10] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
    return month < 12 ? names[month] : "?";
}

enum { MAX_FIELD = 96 };

static int format_field(char *text, char conversion, const struct tm *date) {
    int year = date->tm_year + 1900, week = 0;
    if (conversion == 'g' || conversion == 'G' || conversion == 'V') week = iso_week(date, &year);
    int days_since_monday = (date->tm_wday + 6) % 7;
    switch (conversion) {
    case 'a': return sprintf(text, "%.3s", __day_name(date->tm_wday));
    case 'A': return sprintf(text, "%s", __day_name(date->tm_wday));
    case 'b': case 'h': return sprintf(text, "%.3s", __month_name(date->tm_mon));
    case 'B': return sprintf(text, "%s", __month_name(date->tm_mon));
    case 'c': return strftime(text, MAX_FIELD, "%a %b %e %T %Y", date);
    case 'C': return sprintf(text, "%02d", year / 100);
    case 'd': return sprintf(text, "%02d", date->tm_mday);
    case 'D': case 'x': return strftime(text, MAX_FIELD, "%m/%d/%y", date);
    case 'e': return sprintf(text, "%2d", date->tm_mday);
    case 'F': return strftime(text, MAX_FIELD, "%Y-%m-%d", date);
    case 'H': return sprintf(text, "%02d", date->tm_hour);
    case 'I': return sprintf(text, "%02d", (date->tm_hour + 11) % 12 + 1);
    case 'j': return sprintf(text, "%03d", date->tm_yday + 1);
    case 'm': return sprintf(text, "%02d", date->tm_mon + 1);
    case 'M': return sprintf(text, "%02d", date->tm_min);
    case 'n': return sprintf(text, "\n");
    case 'p': return sprintf(text, date->tm_hour < 12 ? "AM" : "PM");
    case 'r': return strftime(text, MAX_FIELD, "%I:%M:%S %p", date);
    case 'R': return strftime(text, MAX_FIELD, "%H:%M", date);
    case 'S': return sprintf(text, "%02d", date->tm_sec);
    case 't': return sprintf(text, "\t");
    case 'T': case 'X': return strftime(text, MAX_FIELD, "%H:%M:%S", date);
    case 'u': return sprintf(text, "%d", days_since_monday + 1);
    case 'U': return sprintf(text, "%02d", (date->tm_yday + 7 - date->tm_wday) / 7);
    case 'V': return sprintf(text, "%02d", week);
    case 'w': return sprintf(text, "%d", date->tm_wday);
    case 'W': return sprintf(text, "%02d", (date->tm_yday + 7 - days_since_monday) / 7);
    case 'y': case 'g': return sprintf(text, "%02d", year % 100);
    case 'Y': case 'G': return sprintf(text, "%d", year);
    case 'z': return sprintf(text, "+0000");
    case 'Z': return sprintf(text, "UTC");
    case '%': return sprintf(text, "%%");
    default: return sprintf(text, "%%%c", conversion);
    }
}

size_t strftime(char *text, size_t size, const char *format, const struct tm *date) {
    size_t length = 0;
    for (; *format; format++) {
        char field[MAX_FIELD];
        field[0] = *format;
        size_t field_length = 1;
        if (format[0] == '%' && format[1]) {
            format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 2 : 1;
            field_length = format_field(field, *format, date);
        }
        if (length + field_length >= size) return 0;
        memcpy(text + length, field, field_length);
        length += field_length;
    }
    if (size > 0) text[length] = 0;
    return length;
}

char *asctime(const struct tm *date) {
    static char text[MAX_FIELD];
    strftime(text, sizeof text, "%c\n", date);
    return text;
}

char *ctime(const time_t *time) { return asctime(localtime(time)); }

/* The program's buffer has room for 26 bytes. */
char *asctime_r(const struct tm *date, char *text) { return strftime(text, 26, "%c\n", date) ? text : NULL; }
char *ctime_r(const time_t *time, char *text) { return asctime_r(localtime_r(time, &(struct tm){0}), text); }
time_t timegm(struct tm *date) { return mktime(date); }

char *tzname[2] = {"UTC", "UTC"};
long timezone;
int daylight;

void tzset(void) {}
