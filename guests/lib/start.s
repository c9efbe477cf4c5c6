@ Start-up, system calls and compiler support for ARM's old ABI with an FPA.

        .macro  function name
        .global \name
        .type   \name, %function
\name:
        .endm

        function _start
        ldr     r0, [sp]
        add     r1, sp, #4
        bl      main
        function exit
        swi     0x900001

        function write
        swi     0x900004
        mov     pc, lr

        function isatty
        sub     sp, sp, #64
        mov     r1, #0x5400
        orr     r1, r1, #1              @ TCGETS
        mov     r2, sp
        swi     0x900036                @ ioctl
        add     sp, sp, #64
        mvn     r0, r0
        mov     r0, r0, lsr #31
        mov     pc, lr

@ A double arrives in r0 and r1, and is returned in f0.
        function sqrt
        stmfd   sp!, {r0, r1}
        ldfd    f0, [sp], #8
        sqtd    f0, f0
        mov     pc, lr

        function fabs
        stmfd   sp!, {r0, r1}
        ldfd    f0, [sp], #8
        absd    f0, f0
        mov     pc, lr

@ Returns r0 / r1 in r0 and the remainder in r1. Changes only r2 and r3 besides.
        function __udivsi3
        clz     r2, r1
        clz     r3, r0
        subs    r2, r2, r3              @ the quotient's highest possible bit
        mov     r3, #0
        bmi     2f
1:      cmp     r0, r1, lsl r2
        subcs   r0, r0, r1, lsl r2
        adc     r3, r3, r3
        subs    r2, r2, #1
        bpl     1b
2:      mov     r1, r0
        mov     r0, r3
        mov     pc, lr

@ The same, signed.
        function __divsi3
        stmfd   sp!, {r4, lr}
        eor     ip, r0, r1
        movs    r4, r0
        rsbmi   r0, r0, #0
        cmp     r1, #0
        rsbmi   r1, r1, #0
        bl      __udivsi3
        cmp     ip, #0
        rsbmi   r0, r0, #0
        cmp     r4, #0
        rsbmi   r1, r1, #0
        ldmfd   sp!, {r4, pc}

        .macro  remainder name, divide
        function \name
        str     lr, [sp, #-4]!
        bl      \divide
        mov     r0, r1
        ldr     pc, [sp], #4
        .endm

        remainder __umodsi3, __udivsi3
        remainder __modsi3, __divsi3
