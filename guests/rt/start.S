/* Start-up and exit for a bare-metal program that runs as a Linux one. */
        .text
        .global _start, exit, _exit
        .type   _start, %function
        .type   exit, %function
        .type   _exit, %function
#ifdef __riscv
_start:
        .option push
        .option norelax
        la      gp, __global_pointer$
        .option pop
        call    main
exit:
_exit:
        li      a7, 93
        ecall
#else
        .syntax unified
#ifdef __thumb__
        .thumb
#endif
_start:
        bl      main
exit:
_exit:
        movs    r7, #1
        svc     0
#endif
