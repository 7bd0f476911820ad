static int outer(int start, double factor) {
    int total = start;
    double halves[2] = {0.5, 2.5};
    void add(int amount) {
        total += amount * factor + halves[1] + start; /* added */
    }
    total++;
    add(5);
    return total;
}

int main(void) { return outer(3, 1.5) != 17; }
