/* Calls SANE through its A-line traps, as a Macintosh program does. It needs no FPU and no C library:
 *
 *     m68k-linux-gnu-gcc -O1 -msoft-float -ffreestanding -nostdlib -static sane.c -o sane
 *
 * sane.txt is what it must print. Those numbers are from bc, and the last from Park and Miller. */

typedef struct { short word[5]; } extended;
typedef struct { short word[6]; } extended96;
typedef struct { char sign, unused; short exponent; unsigned char digits[22]; } decimal;
typedef struct { char style, unused; short digits; } decform;

enum { FP68K = 0xA9EB, ELEMS68K = 0xA9EC, DECSTR68K = 0xA9EE };
enum { ADD = 0, SETENV = 1, GETENV = 3, MUL = 4, SETHV = 5, DIV = 6, CMP = 8, D2B = 9, B2D = 11, REM = 12,
       Z2X = 14, X2Z = 16, SQRT = 18, WIDE = 0x20, INTEGER = 0x2000, COMP = 0x3000 };
enum { LN = 0, EXP = 8, SIN = 0x18, ATAN = 0x1E, RANDOM = 0x20, COMPOUND = 0xC014, ANNUITY = 0xC016 };
enum { DEC2STR = 3, CSTR2DEC = 4 };
enum { FLOATING, FIXED };

/* What the last trap left in the CCR and D0. */
static short ccr, d0;

/* Pushes the addresses in the order given, then the opword. The trap pops them all. */
#define CALL(trap, opword, ...)                                                                  \
    do {                                                                                         \
        const void *addresses[] = {__VA_ARGS__}, **next = addresses;                             \
        register long count __asm__("d0") = sizeof addresses / 4 - 1;                            \
        register short codes __asm__("d2") = (short)(opword);                                    \
        __asm__ volatile("1: move.l (%2)+,-(%%sp); dbra %0,1b\n"                                 \
                         "move.w %1,-(%%sp); .short %c3; move.w %%ccr,%1"                        \
                         : "+d"(count), "+d"(codes), "+a"(next)                                  \
                         : "i"(trap)                                                             \
                         : "d1", "a0", "a1", "cc", "memory");                                    \
        ccr = codes, d0 = count;                                                                 \
    } while (0)

static void system_call(long number, long a, const void *b, long c) {
    register long r0 __asm__("d0") = number, r1 __asm__("d1") = a, r3 __asm__("d3") = c;
    register const void *r2 __asm__("d2") = b;
    __asm__ volatile("trap #0" : "+d"(r0) : "d"(r1), "d"(r2), "d"(r3) : "memory");
}

static void put(const char *text, long length) { system_call(4, 1, text, length); }

static void show_as(const char *label, short format, const void *x, char style, short digits) {
    decform form = {style, 0, digits};
    decimal record;
    char text[82];
    CALL(FP68K, B2D | format, &form, x, &record);
    CALL(DECSTR68K, DEC2STR, &form, &record, text);
    text[1 + text[0]] = '\n';
    while (*label) put(label++, 1);
    put(text + 1, text[0] + 1);
}

static void show(const char *label, const extended *x) { show_as(label, 0, x, FLOATING, 18); }
static void show_integer(const char *label, short n) { show_as(label, INTEGER, &n, FIXED, 0); }

static void scan(const char *text, short format, void *x) {
    short index = 0;
    char is_valid;
    decimal record;
    CALL(DECSTR68K, CSTR2DEC, text, &index, &record, &is_valid);
    CALL(FP68K, D2B | format, &record, x);
}

static void set_environment(short word) { CALL(FP68K, SETENV, &word); }

/* The halt handler is a Pascal procedure. It uses SANE itself, and replaces the result. */
void on_halt(extended *result, const short *exceptions) {
    show_integer("halted on ", *exceptions);
    scan("42", 0, result);
}
void handler(void);
__asm__(".text; handler: move.l 18(%sp),-(%sp); move.l 10(%sp),-(%sp); jsr on_halt; addq.l #8,%sp; rtd #18");

static void functions(void) {
    const short four = 4, zero = 0;
    extended x;
    scan("2", 0, &x);
    CALL(FP68K, SQRT, &x);
    show("sqrt 2 ", &x);
    scan("1", 0, &x);
    CALL(ELEMS68K, EXP, &x);
    show("exp 1 ", &x);
    scan("10", 0, &x);
    CALL(ELEMS68K, LN, &x);
    show("ln 10 ", &x);
    scan("1", 0, &x);
    CALL(ELEMS68K, ATAN, &x);
    CALL(FP68K, MUL | INTEGER, &four, &x);
    show("4 atan 1 ", &x);
    CALL(ELEMS68K, SIN, &x);
    CALL(FP68K, CMP | INTEGER, &zero, &x);
    show_integer("its sine is zero: ", ccr == 4);
    scan("-1", 0, &x);
    CALL(ELEMS68K, LN, &x);
    show("ln -1 ", &x);
}

static void money(void) {
    long long cents = 1000000;
    extended rate, years, x;
    scan("0.05", 0, &rate);
    scan("10", 0, &years);
    CALL(ELEMS68K, COMPOUND, &rate, &years, &x);
    CALL(FP68K, MUL | COMP, &cents, &x);
    CALL(FP68K, X2Z | COMP, &x, &cents);
    show_as("a million cents after ten years at 5%: ", COMP, &cents, FIXED, 0);
    CALL(ELEMS68K, ANNUITY, &rate, &years, &x);
    show_as("the annuity factor: ", 0, &x, FIXED, 12);
}

static void arithmetic(void) {
    const short three = 3, zero = 0;
    void (*vector)(void) = handler;
    extended x;
    extended96 wide;
    short environment;
    scan("-20", 0, &x);
    CALL(FP68K, REM | INTEGER, &three, &x);
    show_integer("-20 rem 3 has the quotient ", d0);
    show_as("and is ", 0, &x, FIXED, 1);
    scan("1.5", WIDE, &wide);
    CALL(FP68K, ADD | WIDE, &wide, &wide);
    show_as("1.5 + 1.5 in 96 bits: ", WIDE, &wide, FIXED, 1);

    scan("1", 0, &x);
    set_environment(0x4040); /* Downward, in single precision. */
    CALL(FP68K, DIV | INTEGER, &three, &x);
    CALL(FP68K, GETENV, &environment);
    set_environment(0x0008); /* Halt on a division by zero. */
    show("a single under 1/3 ", &x);
    show_integer("raised ", environment >> 8 & 31);
    CALL(FP68K, SETHV, &vector);
    CALL(FP68K, DIV | INTEGER, &zero, &x);
    show_as("the handler left ", 0, &x, FIXED, 0);
}

void _start(void) {
    const short one = 1;
    extended seed;
    functions();
    money();
    arithmetic();
    CALL(FP68K, Z2X | INTEGER, &one, &seed);
    for (int count = 0; count < 10000; count++) CALL(ELEMS68K, RANDOM, &seed);
    show_as("the 10000th random number: ", 0, &seed, FIXED, 0);
    system_call(1, 0, 0, 0);
}
