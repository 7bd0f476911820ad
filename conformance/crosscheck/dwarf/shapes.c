#include <stdio.h>

typedef struct Point { int x, y; } Point;
enum Colour { RED, GREEN = 5, BLUE = -1 };
struct Shape {
    const char *name;
    Point corners[2];
    enum Colour colour;
    unsigned filled : 1;
    int depth : 5;
    union { float scale; unsigned bits; };
    struct Shape *next;
};

struct Shape box = {"box", {{1, 2}, {3, 4}}, GREEN, 1, -3, {1.5f}, 0};
static short grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
long long total = 1LL << 40;

__attribute__((noinline)) static int area(const struct Shape *shape, double factor, char unit, int fourth, Point offset) {
    static int calls = 7;
    int width = shape->corners[1].x - shape->corners[0].x;
    int height = shape->corners[1].y - shape->corners[0].y;
    calls++; /* measured */
    return width * height * factor + offset.x + unit + fourth + calls;
}

int sum(int n) {
    int here = n * 10;
    if (n == 0)
        return area(&box, 2.5, 'm', 4, (Point){8, 9});
    return here + sum(n - 1);
}

int main(void) {
    int (*function)(int) = sum;
    int squares[3];
    for (int i = 0; i < 3; i++)
        squares[i] = i * i;
    for (int i = 20; i < 21; i++) {
        double squares = 0.25;
        total += i + squares; /* shadowed */
    }
    printf("%d %d\n", function(2), squares[2] + grid[1][2]);
    return 0;
}
