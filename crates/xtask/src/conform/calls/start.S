/* The start of a generated program, its one system call, and the call that placement.h needs. */
	.section .note.GNU-stack, "", %progbits
	.text
	.globl _start, print, call_with_image
	.weak before, after
	.type _start, %function
	.type print, %function
	.type call_with_image, %function

#ifdef __m68k__
_start:	jsr	run
	moveq	#1, %d0
	moveq	#0, %d1
	trap	#0

print:	movem.l	%d2-%d3, -(%sp)
	movem.l	12(%sp), %d2-%d3
	moveq	#4, %d0
	moveq	#1, %d1
	trap	#0
	movem.l	(%sp)+, %d2-%d3
	rts

/* An image has d0, d1, a0 and a1, then fp0 as single, double and extended; the stack is at 80. */
call_with_image:
	link	%a6, #0
	lea	before + 80 + 4096, %a0
	move.w	#1023, %d0
1:	move.l	-(%a0), -(%sp)
	dbra	%d0, 1b
	movem.l	before, %d0-%d1/%a0-%a1
	jsr	([8, %a6])
	movem.l	%d0-%d1/%a0-%a1, after
#ifdef __HAVE_68881__
	fmove.s	%fp0, after + 16
	fmove.d	%fp0, after + 20
	fmove.x	%fp0, after + 28
#endif
	unlk	%a6
	rts

#else
	.syntax unified
#ifdef __thumb__
	.thumb
#endif
_start:	bl	run
	movs	r0, #0
	movs	r7, #1
	svc	0

print:	push	{r7, lr}
	mov	r2, r1
	mov	r1, r0
	movs	r0, #1
	movs	r7, #4
	svc	0
	pop	{r7, pc}

/* An image has r0-r3, then s0-s15, or f0 as single and double; the stack is at 80. */
call_with_image:
	push	{r4-r6, lr}
	mov	r4, r0
	mov	r5, sp
	ldr	r6, =before
	ldr	r0, =4096
	adds	r1, r6, r0
1:	ldr	r2, [r1, #76]
	push	{r2}
	subs	r1, #4
	subs	r0, #4
	bne	1b
#ifdef __ARM_PCS_VFP
	add	r0, r6, #16
	vldm	r0, {s0-s15}
#endif
	ldm	r6, {r0-r3}
	blx	r4
	ldr	r6, =after
	stm	r6!, {r0-r3}
#ifdef __ARM_PCS_VFP
	vstm	r6, {s0-s15}
#elif defined FPA
	stc	p1, c0, [r6]
	stc	p1, c8, [r6, #4]
#endif
	mov	sp, r5
	pop	{r4-r6, pc}
#endif
