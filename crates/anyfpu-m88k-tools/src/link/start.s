; The start of every program. The linker defines the three bases.
	global	__start
	weak	_environ
	text
__start:
	or.u	r26,r0,hi16(__base26)
	or	r26,r26,lo16(__base26)
	or.u	r27,r0,hi16(__base27)
	or	r27,r27,lo16(__base27)
	or.u	r28,r0,hi16(__base28)
	or	r28,r28,lo16(__base28)
	or.u	r29,r0,0
	or	r29,r29,0
	ld	r2,r31,0		; argc
	addu	r3,r31,4		; argv
	lda	r4,r3[r2]
	addu	r4,r4,4			; envp
	or.u	r5,r0,hi16(_environ)
	st	r4,r5,lo16(_environ)
	clr	r31,r31,4<0>
	subu	r31,r31,32		; the callee may store its arguments here
	bsr	_main
1:	or	r13,r0,1		; exit(r2)
	tb0	0,r0,450
	br	1b
	size	__start,.-__start

; Forty bytes, as in Motorola's, so that a program's data starts where it did.
	data
_environ:
	zero	40
