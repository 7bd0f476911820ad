/* The Gregorian calendar, for making dates and for reading them. */
#ifndef CALENDAR_H
#define CALENDAR_H

#include "system.h"

enum { SECONDS_A_DAY = 24 * 60 * 60, THURSDAY = 4 };

const char *__day_name(unsigned day), *__month_name(unsigned month);

static inline int floor_divide(int dividend, int divisor) { return dividend / divisor - (dividend % divisor < 0); }
static inline int floor_modulo(int dividend, int divisor) { return (dividend % divisor + divisor) % divisor; }
static inline bool is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

static inline int days_before_month(int year, int month) {
    static const short days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    return days[month] + (month > 1 && is_leap(year));
}

/* Returns the days from the start of 1970, before which there were 477 leap years. */
static inline int days_before_year(int year) {
    int leap_years = (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    return (year - 1970) * 365 + leap_years - 477;
}

#endif
