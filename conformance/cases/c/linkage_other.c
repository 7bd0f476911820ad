int shared[] = {10, 20}, shared_count = 2;
static int private = 2;
extern int kept;

int other_private(void) { return private; }

int counter(void) {
    static int calls;
    return ++calls;
}

inline int inlined(void) { return 3; }
extern int inlined(void);
int (*address_of_inlined(void))(void) { return inlined; }

int replaced(void) { return kept - 4; }
