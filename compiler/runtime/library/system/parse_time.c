/* Reading a date and time, from POSIX, in the "C" locale. */
#include <string.h>
#include <time.h>

#include "calendar.h"

/* The fields that can be settled only once the whole text is read. */
struct reading {
    struct tm *date;
    int century, short_year; /* negative until they are read */
    bool is_twelve_hour, is_afternoon, has_date, has_month_or_day, has_weekday, has_day_of_year;
};

/* Takes digits for as long as the number can stay within `most`, so that fields need no separator. */
static const char *read_number(const char *text, int least, int most, int *number) {
    while (is_space(*text)) text++;
    if (digit_value(*text) >= 10) return NULL;
    int value = 0, room = most;
    do value = 10 * value + *text++ - '0';
    while ((room /= 10) && 10 * value <= most && digit_value(*text) < 10);
    if (value < least || value > most) return NULL;
    *number = value;
    return text;
}

/* Reads a number that counts from `first` in the text, and from 0 in the structure. */
static const char *read_counted(const char *text, int first, int least, int most, int *field) {
    if ((text = read_number(text, least, most, field))) *field -= first;
    return text;
}

/* Takes a whole name, or else its first three letters. */
static const char *read_name(const char *text, const char *(*name_of)(unsigned), int count, int *number) {
    for (int i = 0; i < count; i++) {
        size_t length = strlen(name_of(i));
        if (strncasecmp(text, name_of(i), 3) != 0) continue;
        *number = i;
        return text + (strncasecmp(text, name_of(i), length) == 0 ? length : 3);
    }
    return NULL;
}

static const char *read_zone(const char *text, long *offset) {
    while (is_space(*text)) text++;
    if (*text == 'Z') return *offset = 0, text + 1;
    int sign = (*text == '+') - (*text == '-'), minutes = 0;
    if (!sign || digit_value(text[1]) >= 10 || digit_value(text[2]) >= 10) return NULL;
    int hours = 10 * digit_value(text[1]) + digit_value(text[2]);
    const char *rest = text + 3 + (text[3] == ':');
    text = digit_value(*rest) < 10 ? read_number(rest, 0, 59, &minutes) : text + 3;
    *offset = sign * (hours * 60 + minutes) * 60;
    return text;
}

static const char *read_seconds_since_1970(const char *text, struct tm *date) {
    long long seconds = 0;
    if (digit_value(*text) >= 10) return NULL;
    for (; digit_value(*text) < 10; text++)
        if (seconds = 10 * seconds + *text - '0', seconds != (time_t)seconds) return NULL;
    gmtime_r(&(time_t){seconds}, date);
    return text;
}

static const char *read_all(const char *text, const char *format, struct reading *reading);

static const char *read_field(const char *text, char conversion, struct reading *reading) {
    struct tm *date = reading->date;
    int ignored;
    reading->has_weekday |= strchr("aAuw", conversion) != NULL;
    reading->has_month_or_day |= strchr("bBhdem", conversion) != NULL;
    reading->has_date |= strchr("bBhdemCyY", conversion) != NULL;
    switch (conversion) {
    case 'a': case 'A': return read_name(text, __day_name, 7, &date->tm_wday);
    case 'b': case 'B': case 'h': return read_name(text, __month_name, 12, &date->tm_mon);
    case 'c': return read_all(text, "%a %b %e %T %Y", reading);
    case 'C': return read_number(text, 0, 99, &reading->century);
    case 'd': case 'e': return read_number(text, 1, 31, &date->tm_mday);
    case 'D': case 'x': return read_all(text, "%m/%d/%y", reading);
    case 'F': return read_all(text, "%Y-%m-%d", reading);
    case 'H': case 'k': return reading->is_twelve_hour = false, read_number(text, 0, 23, &date->tm_hour);
    case 'I': case 'l': return reading->is_twelve_hour = true, read_number(text, 1, 12, &date->tm_hour);
    case 'j': return reading->has_day_of_year = true, read_counted(text, 1, 1, 366, &date->tm_yday);
    case 'm': return read_counted(text, 1, 1, 12, &date->tm_mon);
    case 'M': return read_number(text, 0, 59, &date->tm_min);
    case 'n': case 't': return read_all(text, " ", reading);
    case 'p':
        reading->is_afternoon = strncasecmp(text, "PM", 2) == 0;
        return reading->is_afternoon || strncasecmp(text, "AM", 2) == 0 ? text + 2 : NULL;
    case 'r': return read_all(text, "%I:%M:%S %p", reading);
    case 'R': return read_all(text, "%H:%M", reading);
    case 's': return read_seconds_since_1970(text, date);
    case 'S': return read_number(text, 0, 61, &date->tm_sec);
    case 'T': case 'X': return read_all(text, "%H:%M:%S", reading);
    case 'u':
        if ((text = read_number(text, 1, 7, &date->tm_wday))) date->tm_wday %= 7;
        return text;
    case 'U': case 'V': case 'W': return read_number(text, 0, 53, &ignored);
    case 'w': return read_number(text, 0, 6, &date->tm_wday);
    case 'y': return read_number(text, 0, 99, &reading->short_year);
    case 'Y': return reading->short_year = -1, read_counted(text, 1900, 0, 9999, &date->tm_year);
    case 'z': return read_zone(text, &date->tm_gmtoff);
    case 'Z':
        for (text = read_all(text, " ", reading); *text && !is_space(*text);) text++;
        return text;
    case '%': return *text == '%' ? text + 1 : NULL;
    default: return NULL;
    }
}

static const char *read_all(const char *text, const char *format, struct reading *reading) {
    for (; text && *format; format++) {
        if (is_space(*format)) {
            while (is_space(*text)) text++;
        } else if (*format == '%') {
            format += 1 + strspn(format + 1, "EO_-0^#");
            if (!*format) return NULL;
            text = read_field(text, *format, reading);
        } else if (*text++ != *format) {
            return NULL;
        }
    }
    return text;
}

/* As in glibc, a date also gives the day of the week and of the year, and a day of a known year gives the date. */
static void complete_date(const struct reading *reading) {
    struct tm *date = reading->date;
    int year = date->tm_year + 1900;
    if (reading->has_day_of_year && !reading->has_month_or_day) {
        for (date->tm_mon = 11; days_before_month(year, date->tm_mon) > date->tm_yday;) date->tm_mon--;
        date->tm_mday = date->tm_yday - days_before_month(year, date->tm_mon) + 1;
    }
    if ((unsigned)date->tm_mon > 11) return;
    int day_of_year = days_before_month(year, date->tm_mon) + date->tm_mday - 1;
    if (!reading->has_day_of_year) date->tm_yday = day_of_year;
    if (!reading->has_weekday) date->tm_wday = floor_modulo(days_before_year(year) + day_of_year + THURSDAY, 7);
}

char *strptime(const char *text, const char *format, struct tm *date) {
    struct reading reading = {.date = date, .century = -1, .short_year = -1};
    if (!(text = read_all(text, format, &reading))) return NULL;
    if (reading.is_twelve_hour) date->tm_hour = date->tm_hour % 12 + 12 * reading.is_afternoon;
    int year = reading.short_year;
    if (reading.century >= 0) date->tm_year = 100 * reading.century + (year < 0 ? 0 : year) - 1900;
    else if (year >= 0) date->tm_year = year < 69 ? year + 100 : year;
    if (reading.has_date) complete_date(&reading);
    return (char *)text;
}
