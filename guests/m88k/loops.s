; The loops that `cargo xtask bench run-m88k` times. Each takes a count in r2 and returns a result
; there. They keep no register for their caller.

	global	daxpy,horner,newton,logistic,sieve,crc,fibonacci,sort
	text

; y += a * x, over 1,000 doubles.
daxpy:	ld.d	r10,r0,third
	or	r12,r0,xs
	or	r13,r0,ys
	or	r3,r0,1000
1:	flt.ds	r4,r3
	subu	r3,r3,1
	bcnd.n	ne0,r3,1b
	st.d	r4,r12[r3]
2:	or	r3,r0,1000
3:	subu	r3,r3,1
	ld.d	r4,r12[r3]
	ld.d	r6,r13[r3]
	fmul.ddd r4,r4,r10
	fadd.ddd r6,r6,r4
	bcnd.n	ne0,r3,3b
	st.d	r6,r13[r3]
	subu	r2,r2,1
	bcnd	ne0,r2,2b
	trnc.sd	r2,r6
	jmp	r1

; A polynomial in singles.
horner:	ld	r5,r0,small
	ld	r6,r0,small+4
1:	flt.ss	r3,r2
	fmul.sss r3,r3,r5
	fmul.sss r4,r3,r6
	fadd.sss r4,r4,r6
	fmul.sss r4,r4,r3
	fsub.sss r4,r4,r6
	fmul.sss r4,r4,r3
	subu	r2,r2,1
	bcnd.n	ne0,r2,1b
	fadd.sss r4,r4,r6
	or	r2,r4,0
	jmp	r1

; Square roots, to convergence.
newton:	ld.d	r10,r0,one_half
	ld.d	r12,r0,epsilon
1:	flt.ds	r4,r2
	fadd.ddd r6,r4,r10
2:	fdiv.ddd r8,r4,r6
	fsub.ddd r8,r6,r8
	fmul.ddd r8,r8,r10
	fcmp.sdd r3,r8,r12
	bb1.n	gt,r3,2b
	fsub.ddd r6,r6,r8
	subu	r2,r2,1
	bcnd	ne0,r2,1b
	or	r2,r6,0
	jmp	r1

; One chain in which each operation awaits the last.
logistic:
	ld.d	r4,r0,third
	ld.d	r10,r0,rate
1:	fmul.ddd r6,r4,r4
	fsub.ddd r4,r4,r6
	subu	r2,r2,1
	bcnd.n	ne0,r2,1b
	fmul.ddd r4,r4,r10
	or	r2,r4,0
	jmp	r1

; Counts the primes below 60,000.
sieve:	or	r12,r0,flags
	or	r8,r0,1
1:	or	r3,r0,15000
2:	subu	r3,r3,1
	bcnd.n	ne0,r3,2b
	st	r0,r12[r3]
	or	r3,r0,2
	or	r7,r0,0
3:	ld.bu	r4,r12,r3
	bcnd.n	ne0,r4,5f
	or	r5,r3,0
	addu	r7,r7,1
4:	st.b	r8,r12,r5
	addu	r5,r5,r3
	cmp	r6,r5,60000
	bb1	lt,r6,4b
5:	addu	r3,r3,1
	cmp	r6,r3,60000
	bb1	lt,r6,3b
	subu	r2,r2,1
	bcnd	ne0,r2,1b
	or	r2,r7,0
	jmp	r1

; CRC-32 of the count, a bit at a time.
crc:	or.u	r6,r0,0xEDB8
	or	r6,r6,0x8320
	or	r3,r0,0
1:	xor	r3,r3,r2
	or	r4,r0,32
2:	ext	r5,r3,1<0>
	and	r5,r5,r6
	extu	r3,r3,0<1>
	subu	r4,r4,1
	bcnd.n	ne0,r4,2b
	xor	r3,r3,r5
	subu	r2,r2,1
	bcnd	ne0,r2,1b
	or	r2,r3,0
	jmp	r1

; Calls and returns.
fibonacci:
	cmp	r3,r2,2
	bb1	lt,r3,1f
	subu	r31,r31,16
	st	r1,r31,0
	st	r2,r31,4
	bsr.n	fibonacci
	subu	r2,r2,1
	st	r2,r31,8
	ld	r2,r31,4
	bsr.n	fibonacci
	subu	r2,r2,2
	ld	r3,r31,8
	ld	r1,r31,0
	addu	r2,r2,r3
	addu	r31,r31,16
1:	jmp	r1

; Insertion sort of that many random words.
sort:	or	r12,r0,xs
	addu	r13,r12,4
	or	r3,r0,0
	or	r4,r0,1
1:	mul	r4,r4,40005
	addu	r4,r4,12345
	or	r5,r3,0
2:	ld	r6,r12[r5]
	cmp	r7,r6,r4
	bb1	ls,r7,3f
	st	r6,r13[r5]
	br.n	2b
	subu	r5,r5,1
3:	addu	r3,r3,1
	cmp	r7,r3,r2
	bb1.n	lt,r7,1b
	st	r4,r13[r5]
	ld	r2,r12,400
	jmp	r1

	data
	align	8
third:	double	0.333333333333333333
one_half: double 0.5
epsilon: double	1e-9
rate:	double	3.9
small:	float	1e-7,0.3
	comm	ys,8000
	comm	flags,60000
	comm	xs,200000
