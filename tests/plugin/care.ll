; What the plug-in must keep, drop or leave alone. Each function is followed by what its result must
; have, after `+`, and must lack, after `-`.
target datalayout = "e-p:64:64-p1:64:64-ni:1-i64:64-n8:16:32:64"

@table = constant [2 x i32] [i32 7, i32 9]
@replaceable = weak constant [2 x i32] [i32 7, i32 9]
@perhaps = extern_weak global i8
@slots = constant [2 x ptr] [ptr @effect, ptr @pure]

declare void @effect()
declare i32 @pure(i32) nounwind willreturn memory(none)
declare void @takes_slot(ptr inalloca(i32))
declare i32 @personality(...)

define weak i32 @replaceable_pure() nounwind willreturn memory(none) {
  ret i32 0
}

define i32 @names(i32 %x) {
  %scaled = mul i32 %x, 8, !annotation !0
  ret i32 %scaled
}
; + %scaled = shl i32 %x, 3, !annotation

define i32 @optnone(i32 %x) noinline optnone {
  %r = add i32 %x, 0
  ret i32 %r
}
; + add i32 %x, 0

define float @plain_floats(float %x) {
  %r = fmul float %x, 1.0
  ret float %r
}
; + ret float %x

define float @flushes(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}
; + fmul

define float @strict(float %x) strictfp {
  %r = fmul float %x, 1.0
  ret float %r
}
; + fmul

define float @unknown_mode(float %x) "rounds-oddly" {
  %r = fmul float %x, 1.0
  ret float %r
}
; + fmul

define i1 @not_null(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %r = icmp eq ptr %q, null
  ret i1 %r
}
; - getelementptr

define i1 @null_is_valid(ptr %p) null_pointer_is_valid {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %r = icmp eq ptr %q, null
  ret i1 %r
}
; + getelementptr inbounds

define i1 @non_integral(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = ptrtoint ptr addrspace(1) %p to i64
  %b = ptrtoint ptr addrspace(1) %q to i64
  %r = icmp eq i64 %a, %b
  ret i1 %r
}
; + icmp eq i64

define i1 @weak_address() {
  %r = icmp eq ptr @perhaps, null
  ret i1 %r
}
; + icmp eq ptr @perhaps

define i32 @tables() {
  %a = load i32, ptr getelementptr (i8, ptr @table, i64 4)
  %b = load i32, ptr @replaceable
  %r = sub i32 %a, %b
  ret i32 %r
}
; + sub i32 9, %b

define void @known_callee() {
  %f = load ptr, ptr @slots
  call void %f()
  ret void
}
; + call void @effect()

define void @callee_of_another_type() {
  %f = load ptr, ptr getelementptr (i8, ptr @slots, i64 8)
  call void %f()
  ret void
}
; + call void %f()

define void @unused_calls() {
  %gone = call i32 @pure(i32 1)
  %bundled = call i32 @pure(i32 2) [ "deopt"() ]
  %weak = call i32 @replaceable_pure()
  %volatile = load volatile i32, ptr @table
  ret void
}
; - %gone
; + %bundled
; + %weak
; + %volatile

define i1 @ranges(ptr %p, i8 range(i8 0, 4) %x) {
  %y = load i8, ptr %p, !range !1
  %s = add i8 %x, %y
  %r = icmp ult i8 %s, 8
  ret i1 %r
}
; + ret i1 true

define i32 @range_goes_with_the_guard(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %n = call range(i32 0, 32) i32 @llvm.cttz.i32(i32 %x, i1 true)
  %r = select i1 %zero, i32 32, i32 %n
  ret i32 %r
}
; + (i32 %x, i1 false)
; - range(i32 0, 32)

define void @weights(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %rare, label %often, !prof !2
rare:
  call void @effect()
  ret void
often:
  ret void
}
; + br i1 %c, label %often, label %rare, !prof !{!"branch_weights", i32 99, i32 1}

define i32 @cases(i32 %x) {
  %y = add i32 %x, 5
  switch i32 %y, label %other [ i32 7, label %two ]
two:
  ret i32 1
other:
  ret i32 0
}
; + switch i32 %x
; + i32 2, label %two

define ptr @several_steps(ptr %p) {
  %a = getelementptr inbounds [4 x i32], ptr %p, i64 1, i64 2
  %b = getelementptr i8, ptr %a, i64 4
  ret ptr %b
}
; + %b = getelementptr i8, ptr %p, i64 28

define void @slot() {
  %slot = alloca inalloca i32
  %same = getelementptr i8, ptr %slot, i64 0
  call void @takes_slot(ptr inalloca(i32) %same)
  ret void
}
; + inalloca(i32) %same

define i32 @tail(i32 %x) {
  %r = musttail call range(i32 3, 4) i32 @pure(i32 %x)
  ret i32 %r
}
; + ret i32 %r

define i32 @pad(i32 %x, i32 %y) personality ptr @personality {
  %a = add i32 %x, 3
  invoke void @effect() to label %next unwind label %pad
next:
  %b = add i32 %y, 3
  invoke void @effect() to label %done unwind label %pad
pad:
  %r = phi i32 [ %a, %0 ], [ %b, %next ]
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 %r
done:
  ret i32 0
}
; + %r = add i32

define i32 @unreachable(i32 %x) {
  ret i32 %x
never:
  %r = add i32 %r, 0
  br label %never
}
; + %r = add i32 %r, 0

define i32 @salvaged(i32 %x) !dbg !5 {
  %dead = add i32 %x, 5, !dbg !7
    #dbg_value(i32 %dead, !6, !DIExpression(), !7)
  %r = mul i32 %x, 8, !dbg !7
    #dbg_value(i32 %r, !6, !DIExpression(), !7)
  ret i32 %r
}
; + !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value)
; + %r = shl i32 %x, 3, !dbg
; + #dbg_value(i32 %r,

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}
!0 = !{!"kept"}
!1 = !{i8 0, i8 4}
!2 = !{!"branch_weights", i32 1, i32 99}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C, file: !8, emissionKind: FullDebug)
!5 = distinct !DISubprogram(name: "salvaged", file: !8, unit: !4, spFlags: DISPFlagDefinition)
!6 = !DILocalVariable(name: "v", scope: !5)
!7 = !DILocation(line: 3, column: 9, scope: !5)
!8 = !DIFile(filename: "care.c", directory: "")

define <4 x float> @flags_on_a_call_that_moves_lanes(<4 x float> noundef %x) {
; + freeze
  %a = call nnan <4 x float> @llvm.vector.reverse.v4f32(<4 x float> %x)
  %r = freeze <4 x float> %a
  ret <4 x float> %r
}

define float @approximate(float %x) {
; + fdiv float %x, 2.0
  %r = fdiv float %x, 2.0, !fpmath !{float 2.5}
  ret float %r
}

define i32 @drawn_out_of_a_phi(i1 %c, i32 %x, i32 %y) !dbg !9 {
entry:
  br i1 %c, label %a, label %b
a:
  %first = add i32 %x, 7
  br label %join
b:
  %second = add i32 %y, 7
  br label %join
join:
  %p = phi i32 [ %first, %a ], [ %second, %b ], !dbg !11
    #dbg_value(i32 %p, !10, !DIExpression(), !11)
  %dead = mul i32 %x, %y
  ret i32 %p
}
; + , 7, !dbg

!9 = distinct !DISubprogram(name: "drawn_out_of_a_phi", file: !8, unit: !4, spFlags: DISPFlagDefinition)
!10 = !DILocalVariable(name: "p", scope: !9)
!11 = !DILocation(line: 9, scope: !9)

define <2 x i32> @equal_splats(i1 %c) {
entry:
  %five = add <2 x i32> splat (i32 2), splat (i32 3)
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi <2 x i32> [ %five, %entry ], [ splat (i32 5), %other ]
  ret <2 x i32> %p
}
; - phi

define ptr @address_in_place(ptr %p) {
  %inner = getelementptr inbounds i32, ptr %p, i64 1
  %outer = getelementptr i16, ptr %inner, i64 3
  ret ptr %outer
}
; + %outer = getelementptr i8, ptr %p, i64 10
; - %inner

define i32 @after_a_phi(i1 %c, i32 %x, i32 %y) !dbg !12 {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i32 [ %x, %entry ], [ %y, %other ]
  %idle = add i32 %y, 0
  %r = mul i32 %p, 8, !dbg !13
  %s = udiv i32 %r, %idle
  ret i32 %s
}
; + %r = shl i32 %p, 3, !dbg

define i32 @user_written_first(i32 %x) !dbg !14 {
entry:
  br label %first
second:
  %user = xor i32 %sum, 7
    #dbg_value(i32 %user, !15, !DIExpression(), !16)
  ret i32 %x
first:
  %sum = add i32 %x, 5
  br label %second
}
; + #dbg_value(i32 %x,

!12 = distinct !DISubprogram(name: "after_a_phi", file: !8, unit: !4, spFlags: DISPFlagDefinition)
!13 = !DILocation(line: 5, scope: !12)
!14 = distinct !DISubprogram(name: "user_written_first", file: !8, unit: !4, spFlags: DISPFlagDefinition)
!15 = !DILocalVariable(name: "user", scope: !14)
!16 = !DILocation(line: 2, scope: !14)
