/*
 * Stands in for a `syscall` instruction, and runs in hook context. rcx has the address after that instruction.
 * Like it, this changes only rax, rcx, r11 and the flags; of the vector registers it keeps the low 128 bits,
 * which is all that libc's wrappers can have live. The unwinder sees it as called from there.
 */
        .text
        .globl  patch_trampoline
        .hidden patch_trampoline
        .type   patch_trampoline, @function
patch_trampoline:
        .cfi_startproc
        .cfi_def_cfa %rsp, 0
        .cfi_register %rip, %rcx
        endbr64
        cmp     $512, %rax
        jae     1f
        lea     patch_is_hooked(%rip), %r11
        cmpb    $0, (%r11,%rax)
        jne     2f

        /* From syscall(), and not ours: clone and vfork must run on the caller's own stack. */
1:      lea     -2(%rcx), %r11
        notrack jmp *%r11

2:      lea     -128(%rsp), %rsp        /* past the red zone */
        .cfi_adjust_cfa_offset 128
        push    %rcx
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rip, 0
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbp, 0
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        .irp    register, r9, r8, r10, rdx, rsi, rdi, rax
        push    %\register
        .endr
        mov     %rsp, %rdi
        and     $-16, %rsp
        sub     $256, %rsp
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  %xmm\n, 16*\n(%rsp)
        .endr

        call    patch_dispatch

        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  16*\n(%rsp), %xmm\n
        .endr
        lea     -48(%rbp), %rsp
        .irp    register, rdi, rsi, rdx, r10, r8, r9
        pop     %\register
        .endr
        pop     %rbp
        .cfi_def_cfa %rsp, 136
        .cfi_restore %rbp
        pop     %rcx
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %rcx
        lea     128(%rsp), %rsp
        .cfi_adjust_cfa_offset -128
        notrack jmp *%rcx
        .cfi_endproc
        .size   patch_trampoline, . - patch_trampoline

/* Stands in for a function, and passes patch_around() its arguments, the number in r10 and the callee in r11. */
        .globl  patch_around_entry
        .hidden patch_around_entry
        .type   patch_around_entry, @function
patch_around_entry:
        .cfi_startproc
        endbr64
        .irp    register, r11, r11, r10 /* the first only aligns the stack */
        push    %\register
        .cfi_adjust_cfa_offset 8
        .endr
        call    patch_around
        add     $24, %rsp
        .cfi_adjust_cfa_offset -24
        ret
        .cfi_endproc
        .size   patch_around_entry, . - patch_around_entry

        .section .note.GNU-stack, "", @progbits
