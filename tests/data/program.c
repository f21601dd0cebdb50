/* Arithmetic of the kinds that the rules rewrite, on edge and pseudo-random values. */
int printf(const char *, ...);

typedef unsigned long long u64;
struct item { unsigned char tag; short weight; unsigned flags : 5; int value; };

static const int squares[] = {0, 1, 4, 9, 16, 25, 36, 49};
static u64 hash = 14695981039346656037ull;

static void mix(u64 value) { hash = (hash ^ value) * 1099511628211ull; }
static unsigned rotate(unsigned x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
static int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }
static int sign(long long x) { return (x > 0) - (x < 0); }
static int is_letter(unsigned char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

static int classify(const struct item *item) {
    switch (item->tag + 3) {
    case 3: return item->weight / 4;
    case 4: return item->weight % 8;
    case 130: return !item->flags;
    default: return !(item->value & 16) ? item->flags * 8 : ~item->weight + 1;
    }
}

static void exercise(unsigned a, unsigned b) {
    struct item items[4];
    for (int i = 0; i < 4; i++)
        items[i] = (struct item){a >> 8 * i, b >> 4 * i, a + i, (int)(a ^ b)};
    const struct item *chosen = &items[b % 4];
    unsigned sum;
    mix(classify(chosen));
    mix(chosen - items);
    mix(rotate(a, b) + (a / 16) * 16 + (~a - ~b));
    mix(clamp((int)a, -100, 100) * 2 + sign((long long)(int)a - (int)b));
    mix(is_letter(a) | (squares[b & 7] == 9) << 1 | ((a & 255) < 256) << 2);
    mix((unsigned char)((unsigned char)a + (unsigned char)b) + (short)((int)a >> 16));
    mix((a & b) + (a | b) + ((a ^ b) & ~a) + (a > b ? a - b : 0));
    mix(__builtin_add_overflow(a, b, &sum) ? ~0u : sum);
    mix(a ? __builtin_clz(a) : 32);
    double x = (int)a, y = (float)(short)b;
    mix((long long)(x * 1.0 - -y / 2.0) + (x < y) + !(y >= 0.5) + (-x == -y));
}

int main(void) {
    static const unsigned edges[] = {0, 1, 2, 65, 127, 128, 255, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, ~1u, ~0u};
    for (int i = 0; i < 13; i++) {
        for (int j = 0; j < 13; j++) exercise(edges[i], edges[j]);
        for (int j = 0; j < 500; j++) exercise(hash >> 32, hash >> 7);
        printf("%016llx\n", hash);
    }
    return 0;
}
