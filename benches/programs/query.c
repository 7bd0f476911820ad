/* Filters a table of orders held by columns, joins it to its customers by hashing, and sums the result by region.
 * Stresses values that only the rows which pass each filter need. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { ORDERS = 4000, CUSTOMERS = 300, BUCKETS = 512, REGIONS = 8, QUERIES = 12 };

struct orders {
    const uint16_t *customer, *day, *price;
    const uint8_t *quantity, *discount;
};

struct filter {
    uint32_t first_day, last_day, least_quantity, most_discount, regions;
};

static uint16_t keys[BUCKETS];
static uint8_t region_of[BUCKETS];
static uint32_t revenue_of[REGIONS];

static volatile uint32_t seed = 1223u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static uint32_t run_query(const struct orders *orders, int count, struct filter filter)
{
    const uint16_t *customer = orders->customer, *day = orders->day, *price = orders->price;
    const uint8_t *quantity = orders->quantity, *discount = orders->discount;
    uint32_t matched = 0, orphans = 0, probes = 0, items = 0, largest = 0, largest_row = 0, rebates = 0;

    for (int row = 0; row < count; row++) {
        if (day[row] < filter.first_day || day[row] > filter.last_day)
            continue;
        if (quantity[row] < filter.least_quantity || discount[row] > filter.most_discount)
            continue;
        uint32_t key = customer[row], bucket = key * 2654435761u >> 23;
        for (; keys[bucket] && keys[bucket] != key; probes++)
            bucket = (bucket + 1) % BUCKETS;
        if (!keys[bucket]) {
            orphans++;
        } else if (filter.regions >> region_of[bucket] & 1) {
            uint32_t gross = (uint32_t)price[row] * quantity[row], rebate = gross * discount[row] >> 7;
            revenue_of[region_of[bucket]] += gross - rebate;
            matched++, items += quantity[row], rebates += rebate;
            if (gross > largest)
                largest = gross, largest_row = (uint32_t)row;
        }
    }
    return ((((matched * 31 + orphans) * 31 + probes) * 31 + items) * 31 + rebates) * 31 + largest + largest_row;
}

int main(void)
{
    static uint16_t customer[ORDERS], day[ORDERS], price[ORDERS];
    static uint8_t quantity[ORDERS], discount[ORDERS];
    static struct orders tables[2];
    uint32_t hash = 0;

    rng_state = seed;
    for (uint32_t key = 1; key <= CUSTOMERS; key++) {
        uint32_t bucket = key * 7 * 2654435761u >> 23;
        while (keys[bucket])
            bucket = (bucket + 1) % BUCKETS;
        keys[bucket] = (uint16_t)(key * 7), region_of[bucket] = (uint8_t)(next_random() % REGIONS);
    }
    for (int row = 0; row < ORDERS; row++) {
        customer[row] = (uint16_t)((1 + next_random() % (CUSTOMERS + 20)) * 7);
        day[row] = (uint16_t)(next_random() % 365), price[row] = (uint16_t)(next_random() % 5000);
        quantity[row] = (uint8_t)(next_random() % 50), discount[row] = (uint8_t)(next_random() % 16);
    }
    for (int half = 0, at = 0; half < 2; half++, at += ORDERS / 4)
        tables[half] = (struct orders){ customer + at, day + at, price + at, quantity + at, discount + at };
    for (int query = 0; query < QUERIES * SCALE; query++) {
        struct filter filter = { .first_day = next_random() % 60, .least_quantity = (uint32_t)query % 10 };
        filter.last_day = 250 + next_random() % 100;
        filter.most_discount = 10 + next_random() % 6;
        filter.regions = next_random() | 0x35;
        hash = hash * 33 + run_query(&tables[query & 1], ORDERS * 3 / 4, filter);
    }
    printf("hash %x, first region %u\n", hash, revenue_of[0]);
    return 0;
}
