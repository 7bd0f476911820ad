int outside(int value);

int grid[4][5];
int order[6] = {3, 5, 0, 4, 1, 2};

// rule: An index counts elements, and each `int` takes four bytes.
// try: (0) (1) (6)
int element(int i) {
    int squares[7];
    int k;
    for (k = 0; k < 7; k++) squares[k] = k * k * 100003 + 1;
    return squares[i];
}

// rule: A local array overlaps neither the other locals nor the saved registers.
// try: (-1)
int between_locals(int x) {
    int before = 111;
    int first[3];
    int middle = 222;
    int second[4];
    int after = 333;
    int k;
    for (k = 0; k < 3; k++) first[k] = outside(x - k);
    for (k = 0; k < 4; k++) second[k] = outside(x * 10 - k);
    return before + middle * 2 + after * 3 + first[0] * 5 + first[2] * 7 + second[0] * 11 + second[3] * 13;
}

// rule: A constant index reaches the same element as a variable one.
// try: (2)
int constant_index(int i) {
    int values[4];
    values[0] = 10;
    values[1] = 20;
    values[2] = 30;
    values[3] = 40;
    values[i] = values[i + 1] + values[i - 2];
    return values[2] * 100 + values[1];
}

// rule: The rows of an array of arrays lie one after another.
// try: (0, 4) (1, 0) (3, 2)
int rows(int row, int column) {
    int i;
    int j;
    for (i = 0; i < 4; i++) for (j = 0; j < 5; j++) grid[i][j] = i * 10 + j;
    return grid[row][column] * 1000 + (&grid[row][column] - &grid[row][0]) * 100 + grid[2][3];
}

// rule: A local array of arrays has room for all its rows.
// try: (2, 1)
int local_rows(int row, int column) {
    int cells[3][3];
    int i;
    for (i = 0; i < 9; i++) cells[i / 3][i % 3] = outside(i + 1);
    return cells[row][column] * 100 + cells[column][row] * 10 + cells[0][0];
}

// rule: An index may itself be an element.
// try: (0) (4)
int indirect(int i) { return order[order[order[i]]]; }

// rule: The address of an element survives a call on the other side of the `=`.
// try: (1, 77)
int target_survives(int i, int x) {
    int values[3];
    values[0] = 1;
    values[i + 1] = outside(x);
    values[outside(i)] = x * 2;
    return values[0] + values[1] * 10 + values[2] * 10000;
}

void sort(int *values, int count) {
    int i;
    for (i = 1; i < count; i++) {
        int moving = values[i];
        int j = i;
        while (j > 0 && values[j - 1] > moving) { values[j] = values[j - 1]; j--; }
        values[j] = moving;
    }
}

// rule: An array is passed as the address of its first element.
// try: (7) (-20)
int sorted(int seed) {
    int values[8];
    int total = 0;
    int i;
    for (i = 0; i < 8; i++) values[i] = (seed + i * 5) * (i + 3) % 9;
    sort(values, 8);
    for (i = 0; i < 8; i++) total = total * 7 + values[i];
    return total;
}

// rule: Each activation has its own arrays.
// try: (5)
int own_array(int n) {
    int values[3];
    values[0] = n;
    values[2] = n * n;
    values[1] = n > 0 ? own_array(n - 1) : 1;
    return values[0] + values[1] * 2 + values[2];
}

// rule: An initialiser fills a local array in order, and the elements that it leaves out are zero.
// try: (7, 0) (7, 1) (7, 2) (7, 3) (7, 5)
int initialised(int x, int i) {
    int values[6] = {x, -40000, x + 2};
    outside(0);
    return values[i];
}

// rule: A local array is initialised again each time its declaration is reached.
// try: (3)
int initialised_again(int rounds) {
    int total = 0;
    int i;
    for (i = 0; i < rounds; i++) {
        int values[3] = {1};
        total = total * 10 + values[0] + values[i];
        values[0] = 5;
        values[1] = 6;
        values[2] = 7;
    }
    return total;
}
