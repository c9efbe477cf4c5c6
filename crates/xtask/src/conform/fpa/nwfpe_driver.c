/* Runs Linux's NWFPE on the host, one case at a time, from standard input to standard output.
 * linux.rs reads and writes the same records. */
#include <stdio.h>
#include <string.h>

#include "fpa11.h"

struct thread kernel_thread;
u32 guest_memory[MEMORY_WORDS];
static u32 signalled;

void fp_send_sig(int signal, void *task, int privileged) { signalled = 1; }

int main(void) {
    FPA11 *fpa = GET_FPA11();
    struct pt_regs *arm = GET_USERREG();
    struct {
        u32 word; /* Out: bit 0 if it was defined, bit 1 if it sent SIGFPE. */
        u32 fpsr, flags, arm[16], memory[MEMORY_WORDS], tags[8], registers[8][3];
    } record;

    while (fread(&record, sizeof record, 1, stdin) == 1) {
        fpa->fpsr = record.fpsr;
        arm->ARM_cpsr = record.flags;
        for (int n = 0; n < 16; n++) arm->uregs[n] = record.arm[n];
        for (int n = 0; n < 8; n++) fpa->fType[n] = record.tags[n];
        memcpy(fpa->fpreg, record.registers, sizeof record.registers);
        memcpy(guest_memory, record.memory, sizeof record.memory);
        signalled = 0;

        arm->uregs[15] -= 4; /* From the instruction's address plus 8 to the return address. */
        record.word = EmulateAll(record.word);
        record.word |= signalled << 1;
        arm->uregs[15] += 4;

        record.fpsr = fpa->fpsr;
        record.flags = arm->ARM_cpsr;
        for (int n = 0; n < 16; n++) record.arm[n] = arm->uregs[n];
        for (int n = 0; n < 8; n++) record.tags[n] = fpa->fType[n];
        memcpy(record.registers, fpa->fpreg, sizeof record.registers);
        memcpy(record.memory, guest_memory, sizeof record.memory);
        fwrite(&record, sizeof record, 1, stdout);
    }
    return ferror(stdin) || fflush(stdout);
}
