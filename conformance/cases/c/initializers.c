/* Each initialiser is tried on a static and on an automatic object (C11 6.7.9). */
#include <assert.h>
#include <string.h>

#define BOTH(declaration, test, ...)                          \
    do {                                                      \
        { static declaration = __VA_ARGS__; assert(test); }   \
        { declaration = __VA_ARGS__; assert(test); }          \
    } while (0)

struct point { int x, y; };
struct line { struct point from, to; char name[4]; };
union number { char byte; int word; struct point point; };
struct text { int length; char letters[]; };

int cells[4], *const inside = &cells[3] - 1, distance = &cells[3] - cells;
struct line *literal = &(struct line){.to = {.y = 8}};
struct text text = {3, "abc"};
struct node { struct node *next; } ring = {&ring};
int tentative[], tentative[2];

static int calls;
static int next(void) { return ++calls; }

int main(void) {
    BOTH(int a, a == 3, {3});
    BOTH(int a[], sizeof a == 24 && a[1] == 9 && a[2] == 0 && a[5] == 2, {[4] = 1, 2, [0] = 8, 9});
    BOTH(int a[][2], sizeof a == 24 && a[1][0] == 3 && a[1][1] == 0 && a[2][0] == 4, {1, 2, {3}, 4});
    BOTH(int a[20], a[17] == 18 && a[19] == 0, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18});
    BOTH(char a[], sizeof a == 3 && !strcmp(a, "hi"), {"hi"});
    BOTH(char a[2][3], !memcmp(a, "abcd\0", 6), {"abc", "d"});
    BOTH(char *a[], sizeof a == 8 && *a[1] == 'c', {"ab", "abc" + 2});
    BOTH(struct line a, a.to.x == 3 && a.to.y == 4 && a.name[1] == 'b', {1, 2, 3, 4, "ab"});
    BOTH(struct line a, a.from.x == 0 && a.to.x == 2 && a.name[0] == 5, {.from.y = 1, 2, .name = 5});
    BOTH(struct line a, a.to.x == 0 && a.to.y == 3, {.to = {1, 2}, .to = {.y = 3}});
    BOTH(struct line a, a.to.x == 1 && a.to.y == 3, {.to = {1, 2}, .to.y = 3});
    BOTH(struct line a, !strcmp(a.name, "aXc"), {.name = "abc", .name[1] = 'X'});
    BOTH(struct line a, a.from.y == 2 && a.to.x == 3, {(struct point){1, 2}, 3});
    BOTH(union number a, a.byte == 1 && a.point.y == 0, {.point = {-1, -1}, .byte = 1});
    BOTH(union number a, a.point.x == 1 && a.point.y == 2, {.point.x = 1, .point.y = 2});
    BOTH(int a[6], a[0] == 0 && a[1] == 7 && a[2] == 8 && a[3] == 7 && a[4] == 9, {[1 ... 3] = 7, 9, [2] = 8});
    BOTH(struct point a[3][2], a[0][1].y == 5 && a[2][0].y == 5 && a[1][1].x == 0, {[0 ... 2][0 ... 1].y = 5});
    BOTH(void *a[2], a[0] == a && a[1] == 0, {a, cells, [1] = 0});

    assert(inside == cells + 2 && distance == 3 && literal->to.y == 8 && ring.next == &ring);
    assert(!strcmp(text.letters, "abc") && sizeof tentative == 8);

    int once[3] = {[0 ... 2] = next()};
    assert(calls == 1 && once[0] == 1 && once[2] == 1);
    for (int turn = 0; turn < 2; turn++) {
        int *fresh = (int[3]){turn};
        assert(fresh[0] == turn && fresh[2]++ == 0);
    }
    return 0;
}
