/* Calls a function with random bytes in every register and on the stack, and checks that it took
   each argument from where it is said to be, and left its result where that is said to be. */

extern unsigned sent, received;
void *memcpy(void *to, const void *from, unsigned size);

/* Images of the registers, and then of the stack. start.S knows their layout. */
long long before[(80 + 4096) / 8], after[16];
void call_with_image(void *function);

/* Some bytes of a value, and their offset in an image. A size of 0 ends a list. */
struct piece {
    short offset, size, image;
};

/* A value: its walker, and its pieces. The walker of void is null. */
struct value {
    walker *walk;
    struct piece pieces[6];
};

static long long room[132];
#define VALUE ((char *)(((unsigned)room + 31) & -32))

static void gather(const struct value *value, void *image) {
    for (const struct piece *piece = value->pieces; piece->size; piece++)
        memcpy(VALUE + piece->offset, (char *)image + piece->image, piece->size);
    take(VALUE, value->walk);
}

/* values[0] is the result. If it is indirect, its piece is where the address goes. */
static void check_call(int number, void *function, int is_indirect, const struct value *values, int count) {
    static long long result_room[132];
    void *result = (void *)(((unsigned)result_room + 31) & -32);
    bytes(before, sizeof before);
    if (is_indirect)
        memcpy((char *)before + values->pieces->image, &result, 4);
    call_with_image(function);

    unsigned arguments = received;
    received = 0;
    if (is_indirect)
        take(result, values->walk);
    else if (values->walk)
        gather(values, after);
    settle(number);

    sent = arguments;
    for (int index = 1; index < count; index++)
        gather(values + index, before);
    settle(number);
}

/* Whether exactly `count` bits from `first` on are set, in the order in which fields take them. */
static int has_only(const void *value, unsigned size, unsigned first, unsigned count) {
    static const unsigned short one = 1;
    unsigned flip = *(const char *)&one ? 0 : 7;
    for (unsigned bit = 0; bit < 8 * size; bit++)
        if ((((const unsigned char *)value)[bit >> 3] >> ((bit & 7) ^ flip) & 1) != (bit - first < count))
            return 0;
    return 1;
}
