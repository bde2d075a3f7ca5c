# AT&T syntax, x86-64. Hover over FSUBRP: AT&T's name for it is the reverse of Intel's.

        .text

# long double horner(const double *c, long n, const double *x), for n > 0
        .globl  horner
horner:
        fldl    (%rdx)
        fldz
1:      fmul    %st(1), %st
        faddl   (%rdi)
        add     $8, %rdi
        dec     %rsi
        jnz     1b
        fstp    %st(1)
        ret

# long double power_of_two(long double x)
        .globl  power_of_two
power_of_two:
        fldt    8(%rsp)
        fld     %st(0)
        frndint
        fxch    %st(1)
        fld     %st(1)
        fsubrp
        f2xm1
        fld1
        faddp
        fscale
        fstp    %st(1)          # FSCALE leaves its second operand behind
        ret

        .section .note.GNU-stack, "", @progbits
