#include "harness.h"

void print(const char *text, unsigned size);
void cases(void);

unsigned sent, received;
static unsigned *digest, state = 1, checked;

void *memcpy(void *to, const void *from, unsigned size) {
    volatile char *out = to;
    for (const char *in = from; size--;)
        *out++ = *in++;
    return to;
}

void *memmove(void *to, const void *from, unsigned size) { return memcpy(to, from, size); }

void *memset(void *to, int byte, unsigned size) {
    for (volatile char *out = to; size--;)
        *out++ = byte;
    return to;
}

static unsigned next(void) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

/* With no digest to add to, a visit fills. */
unsigned bits(unsigned value) {
    if (!digest)
        return next();
    *digest = (*digest ^ *digest >> 15) * 0x9e3779b1 + value + 1;
    return 0;
}

/* These bytes make normal numbers in every format, which no FPU changes in passing. */
void bytes(void *start, unsigned size) {
    for (unsigned char *byte = start; size--; byte++)
        *byte = digest ? *byte ^ bits(*byte) : 0x81 + (next() & 0x3f) + (next() & 0x1f);
}

void members(void *start, unsigned size, unsigned count, walker *walk) {
    long long room[260];
    void *copy = (void *)(((unsigned)room + 31) & -32);
    for (char *member = start; count--; member += size) {
        memcpy(copy, member, size);
        walk(copy);
        memcpy(member, copy, size);
    }
}

static void visit(void *value, walker *walk, unsigned *into) {
    digest = into;
    walk(value);
    digest = 0;
}

void make(void *value, walker *walk) {
    visit(value, walk, 0);
    visit(value, walk, &sent);
}

void take(void *value, walker *walk) { visit(value, walk, &received); }

static void line(unsigned number) {
    char text[9];
    for (int digit = 0; digit < 8; digit++)
        text[digit] = "0123456789abcdef"[number >> (28 - 4 * digit) & 15];
    text[8] = '\n';
    print(text, sizeof text);
}

void expect(int number, int holds) {
    checked++;
    if (!holds)
        line(number);
}

void settle(int number) {
    expect(number, sent == received);
    sent = received = 0;
}

/* Prints the number of each case that fails, and then how many checks there were. */
void run(void) {
    cases();
    line(checked);
}
