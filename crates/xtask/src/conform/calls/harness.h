/* What generated programs use to make values and to compare them. It needs no C library. */

/* Visits each scalar of one type's value. */
typedef void walker(void *value);

/* Fills a value with random bytes, and adds it to the digest of what was sent. */
void make(void *value, walker *walk);
/* Adds a value to the digest of what was received. */
void take(void *value, walker *walk);
/* Reports case `number` if the two digests differ, and clears them. */
void settle(int number);
/* Reports case `number` unless `holds`. */
void expect(int number, int holds);

/* For walkers. A member may be unaligned, so it is visited in a copy. */
void bytes(void *start, unsigned size);
unsigned bits(unsigned value); /* Gives the bits to flip. */
void members(void *start, unsigned size, unsigned count, walker *walk);
