// Exceptions through destructors and recursion, caught and thrown again.
#include <cstdio>

static int destroyed;

struct Counted {
    ~Counted() { destroyed++; }
};

__attribute__((noinline)) static int descend(int depth) {
    Counted counted;
    if (depth == 0) throw depth;
    if (depth % 3) return descend(depth - 1) + 1;
    try {
        return descend(depth - 1);
    } catch (int thrown) {
        if (depth % 2) throw;
        throw thrown + depth;
    }
}

int main() {
    int total = 0;
    for (int depth = 0; depth < 14; depth++) {
        try {
            descend(depth);
        } catch (int thrown) {
            total += thrown;
        }
    }
    std::printf("%d %d\n", total, destroyed);
}
