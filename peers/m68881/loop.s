| Reads an instruction and its operands, runs it on each of them at (a0), and writes the clock's
| readings from before and after. It does that nine times.
    .set count, 16384
    .set size, 4 + 12 * count
    .lcomm input, size
    .lcomm times, 16

    moveq #0,d4
1:  moveq #3,d0         | read
    moveq #0,d1
    move.l #input,d2
    add.l d4,d2
    move.l #size,d3
    sub.l d4,d3
    trap #0
    add.l d0,d4
    tst.l d0
    bgt 1b
    move.l input,timed
    moveq #9-1,d5

2:  move.l #times,d2
    jsr clock
    lea input+4,a0
    move.w #count-1,d4
    jsr timed
    move.l #times+8,d2
    jsr clock
    moveq #4,d0         | write
    moveq #1,d1
    move.l #times,d2
    moveq #16,d3
    trap #0
    dbra d5,2b

    .section .patched,"awx"
timed:
    fnop
    lea 12(a0),a0
    dbra d4,timed
    rts

clock:
    move.l #260,d0      | clock_gettime
    moveq #1,d1
    trap #0
    rts
