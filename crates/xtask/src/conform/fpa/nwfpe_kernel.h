/* The little of a kernel that Linux's NWFPE needs, to compile it as a host program. */
#include <stdint.h>

typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define CONFIG_FPE_NWFPE_XP
#define __pure
#define __user
#define memset __builtin_memset
#define do_div(dividend, divisor) ((dividend) /= (u32)(divisor))

struct pt_regs {
    unsigned long uregs[18];
};
#define ARM_cpsr uregs[16]

union fp_state {
    u32 words[35];
};

/* NWFPE finds the ARM's registers just under the top of the thread's stack. */
extern struct thread {
    union fp_state fpstate;
    struct pt_regs registers;
} kernel_thread;
#define current_thread_info() (&kernel_thread)
#define THREAD_START_SP sizeof kernel_thread

/* The guest's memory repeats through the whole address space. */
#define MEMORY_WORDS 16
extern u32 guest_memory[MEMORY_WORDS];
#define GUEST_WORD(address) guest_memory[(uintptr_t)(address) / 4 % MEMORY_WORDS]
#define get_user(value, address) ((value) = GUEST_WORD(address))
#define put_user(value, address) (GUEST_WORD(address) = (value))

#define SIGFPE 8
#define current 0
void fp_send_sig(int signal, void *task, int privileged);
