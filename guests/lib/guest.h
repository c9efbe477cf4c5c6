/* All that the FPA programs need of a C library. The C files here are portable; start.s stands in
   for the host's C library. */

long write(int descriptor, const void *bytes, unsigned long count);
int isatty(int descriptor);
double sqrt(double x);
double fabs(double x);

/* Output is buffered until flush. */
void print(const char *text);
void print_unsigned(unsigned value);
void flush(void);

/* Prints a line with the value's exact bits, and flushes. */
void report(const char *name, double value);

/* The program's first argument as a number, or `otherwise`. */
int argument(int argc, char **argv, int otherwise);

/* A fixed pseudo-random sequence: 32 bits, and a number in [0, 1). */
unsigned random_bits(void);
double random_unit(void);

/* FPA doubles keep their high word first, even on a little-endian ARM. */
#if defined __arm__ && !defined __ARM_PCS_VFP || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
typedef union { double value; struct { unsigned high, low; } word; } double_bits;
#else
typedef union { double value; struct { unsigned low, high; } word; } double_bits;
#endif
