@ Runs the cases in the file on standard input, and leaves each one's outcome in its place.
@ qemu.rs has the layout, and defines BASE, CASES and CASE_BYTES.
        .syntax unified
        .global _start
_start: mov     r0, #4                  @ rt_sigaction(SIGILL, action, 0, 8)
        adr     r1, action
        mov     r2, #0
        mov     r3, #8
        mov     r7, #174
        svc     0
        mov     r0, #0                  @ lseek(0, 0, SEEK_END)
        mov     r1, #0
        mov     r2, #2
        mov     r7, #19
        svc     0
        mov     r1, r0                  @ mmap2(BASE, length, RWX, MAP_SHARED | MAP_FIXED, 0, 0)
        ldr     r0, =BASE
        add     r9, r0, r1
        mov     r2, #7
        mov     r3, #0x11
        mov     r4, #0
        mov     r5, #0
        mov     r7, #192
        svc     0
        ldr     r8, =CASES

next:   ldmia   r8, {r0-r7, r10-r12}
        add     lr, r8, #48
        vldmia  lr!, {d0-d15}
        .if     D32
        vldmia  lr, {d16-d31}
        .endif
        vmsr    fpscr, r10
        msr     APSR_nzcvq, r11
        blx     r12
        mrs     r11, APSR
        and     r11, #0xf0000000
        vmrs    r10, fpscr
        stmia   r8, {r0-r7, r10-r11}
        add     lr, r8, #48
        vstmia  lr!, {d0-d15}
        .if     D32
        vstmia  lr, {d16-d31}
        .endif
        add     r8, #CASE_BYTES
        cmp     r8, r9
        blo     next
        mov     r0, #0                  @ exit(0)
        mov     r7, #1
        svc     0

@ Marks the case as undefined, and steps over its instruction.
skip:   mov     r0, #1
        str     r0, [r8, #44]
        ldr     r0, [r2, #92]           @ uc_mcontext.arm_pc
        add     r0, #4
        str     r0, [r2, #92]
        bx      lr

action: .word   skip, 4, 0, 0, 0        @ SA_SIGINFO
