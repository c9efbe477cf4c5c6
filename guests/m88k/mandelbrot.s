; Draws the Mandelbrot set in doubles. The inner loop keeps both of the FPU's pipelines at work, and
; no instruction spells hi16 or lo16: the linker finds a way to each address.

	def	COLUMNS,78
	def	ROWS,31
	def	LIMIT,255

	global	_main
	text
_main:	subu	r31,r31,64
	st	r1,r31,0
	st.d	r14,r31,8
	st.d	r16,r31,16
	st.d	r18,r31,24
	st.d	r20,r31,32
	st.d	r22,r31,40
	st.d	r24,r31,48
	ld.d	r18,r0,four
	or	r22,r0,picture		; where the next character goes
	or	r23,r0,0		; the row

row:	flt.ds	r16,r23			; y0 = top + row * height
	ld.d	r2,r0,height
	ld.d	r4,r0,top
	fmul.ddd r16,r16,r2
	fadd.ddd r16,r16,r4
	or	r24,r0,0		; the column

point:	flt.ds	r14,r24			; x0 = left + column * width
	ld.d	r2,r0,width
	ld.d	r4,r0,left
	fmul.ddd r14,r14,r2
	bsr.n	escape
	fadd.ddd r14,r14,r4
	ff1	r2,r2			; a shade for each doubling
	ld.bu	r2,r2,shades
	addu	r24,r24,1
	cmp	r3,r24,COLUMNS
	st.b	r2,r22,0
	bb1.n	lt,r3,point
	addu	r22,r22,1

	or	r2,r0,10		; a new line
	st.b	r2,r22,0
	addu	r23,r23,1
	cmp	r3,r23,ROWS
	bb1.n	lt,r3,row
	addu	r22,r22,1

	or	r2,r0,1			; write(1, picture, size)
	or	r3,r0,picture
	subu	r4,r22,r3
	or	r13,r0,4
	tb0	0,r0,450
	br	done			; a call that fails comes here, with the error in r2
	or	r2,r0,0
done:	ld	r1,r31,0
	ld.d	r14,r31,8
	ld.d	r16,r31,16
	ld.d	r18,r31,24
	ld.d	r20,r31,32
	ld.d	r22,r31,40
	ld.d	r24,r31,48
	jmp.n	r1
	addu	r31,r31,64

; Returns the step at which the point (r14, r16) is first outside the circle, or LIMIT + 1.
escape:	or	r2,r0,0
	flt.ds	r4,r0			; x
	flt.ds	r6,r0			; y
step:	fmul.ddd r8,r4,r4		; three multiplies are under way at once
	fmul.ddd r10,r6,r6
	fmul.ddd r12,r4,r6
	addu	r2,r2,1
	fadd.ddd r20,r8,r10
	fsub.ddd r4,r8,r10
	fadd.ddd r6,r12,r12
	fcmp.sdd r3,r20,r18
	fadd.ddd r4,r4,r14
	fadd.ddd r6,r6,r16
	bb1	gt,r3,1f
	bb0	8,r2,step		; until r2 passes LIMIT
1:	jmp	r1

	data
	align	8
four:	double	4.0
left:	double	-2.125
width:	double	0.0375
top:	double	-1.2
height:	double	0.08
shades:	ascii	"  .:-=+*@"
	comm	picture,(COLUMNS+1)*ROWS
