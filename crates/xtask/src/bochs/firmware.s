# A boot ROM that runs one static position-independent x86-64 Linux program, in ring 0.
# It answers just the system calls that glibc and Rust's test harness need with one thread.
# There are no exception handlers, so a fault stops the machine with no exit status.
# SECTORS, the size of the disk, comes from the assembler's command line.

        .intel_syntax noprefix

        .set ROM,        0xf0000
        .set ROM_SIZE,   0x10000
        .set PML4,       0x1000
        .set PDPT,       0x2000
        .set PAGE_DIR,   0x3000         # Maps 1 GiB one to one.
        .set BREAK,      0x7000         # The end of the brk heap.
        .set NEXT_MAP,   0x7008         # Where the next mmap goes. Nothing is reused.
        .set CALL_STACK, 0x9000
        .set STACK,      0x1000000
        .set LOAD_BASE,  0x1000000
        .set HEAP,       0x4000000
        .set DISK_COPY,  0xc000000
        .set MAPS,       0x10000000
        .set DISK,       0x1f0          # The first ATA channel's registers.
        .set CONSOLE,    0xe9           # Bochs copies this port to its standard output.

boot:
        .code16
        lgdt cs:[gdt_pointer - boot]
        mov dword ptr [PML4], PDPT + 3  # Present and writable.
        mov dword ptr [PDPT], PAGE_DIR + 3
        mov di, PAGE_DIR
        mov eax, 0x83                   # A 2 MiB page.
1:      stosd
        add di, 4
        add eax, 0x200000
        cmp di, PAGE_DIR + 0x1000
        jb 1b
        mov eax, PML4
        mov cr3, eax
        mov eax, 0x40620                # OSXSAVE, OSXMMEXCPT, OSFXSR, PAE.
        mov cr4, eax
        mov ecx, 0xc0000080             # EFER: long mode and syscall.
        mov eax, 0x101
        xor edx, edx
        wrmsr
        mov eax, 0x80000023             # PG, NE, MP, PE.
        mov cr0, eax
        .byte 0x66, 0xea                # A far jump with a 32-bit offset.
        .long ROM + long_mode - boot
        .word 8

        .code64
long_mode:
        xor ecx, ecx                    # XCR0: x87, SSE, AVX and AVX-512 state.
        mov eax, 0xe7
        xsetbv
        fninit
        mov ecx, 0xc0000082             # LSTAR.
        lea rax, [rip + system_call]
        wrmsr
        mov ecx, 0xc0000081             # STAR: syscall keeps the code selector.
        mov edx, 8
        wrmsr
        mov qword ptr [BREAK], HEAP
        mov qword ptr [NEXT_MAP], MAPS

        # The disk holds the program's file. Read it a sector at a time.
        mov edi, DISK_COPY
        xor ebx, ebx
1:      mov rax, 0x20e000000001         # For registers 2 to 7: count, address, LBA mode, read.
        mov ecx, ebx
        shl ecx, 8
        or rax, rcx
        mov edx, DISK + 1
2:      inc edx
        out dx, al
        shr rax, 8
        jnz 2b
2:      in al, dx
        test al, 8                      # Data ready.
        jz 2b
        mov edx, DISK
        mov ecx, 256
        rep insw
        inc ebx
        cmp ebx, offset SECTORS
        jb 1b

        # Copy each loadable segment. RAM starts as zeros.
        mov ebx, DISK_COPY
        mov rbp, [rbx + 32]             # e_phoff
        add rbp, rbx
        movzx edx, word ptr [rbx + 56]  # e_phnum
1:      cmp dword ptr [rbp], 1          # PT_LOAD
        jne 2f
        mov rsi, [rbp + 8]              # p_offset
        add rsi, rbx
        mov rdi, [rbp + 16]             # p_vaddr
        add rdi, LOAD_BASE
        mov rcx, [rbp + 32]             # p_filesz
        rep movsb
2:      add rbp, 56
        dec edx
        jnz 1b

        mov esp, STACK - 0x1000
        mov rdi, rsp
        lea rsi, [rip + process_stack]
        mov ecx, process_stack_end - process_stack
        rep movsb
        mov eax, 3                      # AT_PHDR
        stosq
        mov rax, [rbx + 32]
        add rax, LOAD_BASE
        stosq
        mov eax, 5                      # AT_PHNUM. The zeros that follow end the vector.
        stosq
        movzx eax, word ptr [rbx + 56]
        stosq
        mov rax, [rbx + 24]             # e_entry
        add rax, LOAD_BASE
        jmp rax

# The number is in rax, and the arguments in rdi, rsi and rdx. rcx has the return address.
system_call:
        mov r11, rsp                    # Leave the program's red zone alone.
        mov esp, CALL_STACK
        push rcx
        push rdx
        push rsi
        push rdi
        call dispatch
        pop rdi
        pop rsi
        pop rdx
        pop rcx
        mov rsp, r11
        jmp rcx

        .macro on number, handler
        cmp eax, \number
        je \handler
        .endm

dispatch:
        on 1, write
        on 7, succeed                   # poll
        on 9, mmap
        on 10, succeed                  # mprotect
        on 11, succeed                  # munmap
        on 12, brk
        on 13, succeed                  # rt_sigaction
        on 56, clone
        on 158, set_thread_pointer      # arch_prctl
        on 202, succeed                 # futex: only ever a wake
        on 228, clock_gettime
        on 231, exit_group
        on 234, stop                    # tgkill, from abort
        on 318, getrandom
        mov rax, -38                    # ENOSYS
        ret

write:
        mov rax, rdx
        mov rcx, rdx
        mov dx, CONSOLE
        rep outsb
        ret

mmap:
        lea rax, [rsi + 0xfff]
        and rax, -0x1000
        xadd [NEXT_MAP], rax
        ret

# The heap never shrinks, so what it gains is always zeros.
brk:
        mov rax, [BREAK]
        cmp rdi, rax
        cmova rax, rdi
        mov [BREAK], rax
        ret

set_thread_pointer:
        cmp edi, 0x1002                 # ARCH_SET_FS
        mov rax, -22                    # EINVAL
        jne 1f
        mov ecx, 0xc0000100             # FS.base
        mov eax, esi
        xor edx, edx
        wrmsr
succeed:
        xor eax, eax
1:      ret

# Time stands still.
clock_gettime:
        xor eax, eax
        mov [rsi], rax
        mov [rsi + 8], rax
        ret

# Only hash tables ask, and any bytes will do for them.
getrandom:
        mov rax, rsi
        ret

# Told to try again later, the test harness does without a new thread.
clone:
        mov rax, -11                    # EAGAIN
        ret

exit_group:
        test edi, edi
        jnz stop
        lea rsi, [rip + success]
        mov edx, success_end - success
        call write
stop:
        ud2

success:
        .ascii "The program exited with status 0.\n"
success_end:

        .balign 8
gdt:
        .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff
gdt_pointer:
        .word gdt_pointer - gdt - 1
        .long ROM + gdt - boot

        .macro string text
        .quad ROM + string_\@ - boot
        .subsection 1
string_\@:
        .asciz "\text"
        .subsection 0
        .endm

process_stack:
        .include "arguments.s"          # argc, argv and envp, made with `string`.
        .quad 6, 0x1000                 # AT_PAGESZ
        .quad 25, ROM              # AT_RANDOM
process_stack_end:

        .subsection 2
        .org ROM_SIZE - 16
        .code16
        ljmp ROM >> 4, 0           # The reset vector.
        .org ROM_SIZE
