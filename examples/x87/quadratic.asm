; MASM syntax. The depth is followed through a macro, a call and .IF.
        .686
        .model  flat, c

SQUARE  MACRO   value
        fld     value
        fmul    st(0), st(0)
        ENDM

        .data
a       REAL8   1.0
b       REAL8   -3.0
k       REAL8   2.0
four    REAL8   4.0

        .code
discriminant PROC PRIVATE
        SQUARE  b
        fld     a
        fmul    k
        fmul    four
        fsubp   st(1), st(0)
        ret
discriminant ENDP

; The larger root of a*x*x + b*x + k, or 0 where there is none.
root    PROC
        call    discriminant
        ftst
        fnstsw  ax
        sahf
        .IF CARRY?
        fstp    st(0)
        fldz
        .ELSE
        fsqrt
        fsub    b
        fld     a
        fadd    st(0), st(0)
        fdivp   st(1), st(0)
        .ENDIF
        ret
root    ENDP
        END
