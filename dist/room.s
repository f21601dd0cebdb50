/* Room for the code that `lay-out` moves. Without it BOLT adds a segment, which GNU strip ruins. */
.section .bolt_reserved, "axR", %progbits
.p2align 12
.globl __bolt_reserved_start, __bolt_reserved_end
__bolt_reserved_start: .zero 8 << 20
__bolt_reserved_end: .byte 0

.section .note.GNU-stack, "", %progbits
