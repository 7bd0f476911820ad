/* Sorts structures whose padding was never written, so that every copy carries undefined bits. */
struct entry {
    char tag;
    int key;
    short extra;
};

struct entry table[2000];

__attribute__((noinline)) void fill(struct entry *entry, int key) { entry->tag = entry->key = entry->extra = key; }

int main(void) {
    unsigned random = 1;
    for (int round = 0; round < 80; round++) {
        for (int i = 0; i < 2000; i++) {
            struct entry entry;
            random = random * 1103515245 + 12345;
            fill(&entry, random >> 9);
            int place = i;
            for (; place > 0 && table[place - 1].key > entry.key; place--) table[place] = table[place - 1];
            table[place] = entry;
        }
    }
}
