@ A driver for emulate.c that calls an ARM routine by no compiler's convention. The operands are
@ r0-r3; the results are r0-r3 and the flags. The stack is aligned to only four bytes, as in the
@ old ABI.
        .syntax unified
#ifdef __thumb__
        .thumb
#endif
        .text
        .global drive_registers
        .type   drive_registers, %function
drive_registers:
        push    {r4-r7, lr}
        movs    r4, r0
        movs    r5, r1
        movs    r6, r2
        movs    r7, r3
1:      ldmia   r5!, {r0-r3}
#ifdef __thumb__
        blx     r4
#else
        mov     lr, pc
        mov     pc, r4
#endif
        stmia   r6!, {r0-r3}
        mrs     r0, apsr
        str     r0, [r6]
        adds    r6, r6, #16
        subs    r7, r7, #1
        bne     1b
        pop     {r4-r7, pc}
