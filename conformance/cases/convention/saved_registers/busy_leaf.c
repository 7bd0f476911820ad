// A function that calls nothing still has to save any saved register that it uses.
// test: call stir(12) = 38590

int stir(int rounds) {
    unsigned a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11;
    unsigned l = 12, m = 13, n = 14, o = 15, p = 16, q = 17, r = 18, s = 19, t = 20, u = 21;
    for (; rounds > 0; rounds--) {
        a += u, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j ^= i, k += j;
        l ^= k, m += l, n ^= m, o += n, p ^= o, q += p, r ^= q, s += r, t ^= s, u += t;
    }
    return (a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u) % 100000;
}
