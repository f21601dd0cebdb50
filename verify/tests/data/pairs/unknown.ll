; Pairs that must not be proved, or must not be refuted, and for which no argument is found.

define i32 @src_wrong_after_a_million_rounds(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

define i32 @tgt_wrong_after_a_million_rounds(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = and i32 %i, 1048575
  call void @use(i32 %low)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

define i32 @src_right_without_the_loop(i32 range(i32 1, 0) %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %unused = add i32 %i, 0
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define i32 @tgt_right_without_the_loop(i32 range(i32 1, 0) %n) {
  ret i32 %n
}

define void @src_right_without_the_first_store(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @tgt_right_without_the_first_store(ptr %p) {
  store i32 2, ptr %p
  ret void
}

define i32 @src_wrong_if_the_store_overlaps(ptr %p, ptr %q) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  ret i32 %v
}

define i32 @tgt_wrong_if_the_store_overlaps(ptr %p, ptr %q) {
  store i32 0, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

declare void @use(i32)

define i1 @src_right_of_two_copies(ptr byval(i32) %a, ptr byval(i32) %b) {
  %r = icmp ne ptr %a, %b
  ret i1 %r
}

define i1 @tgt_right_of_two_copies(ptr byval(i32) %a, ptr byval(i32) %b) {
  ret i1 true
}

define void @src_wrong_after_a_fence(ptr %p) {
  fence seq_cst
  store i8 1, ptr %p
  ret void
}

define void @tgt_wrong_after_a_fence(ptr %p) {
  fence seq_cst
  store i8 2, ptr %p
  ret void
}

@byte = global i8 0
declare void @may_throw()
declare void @cleanup()
declare i32 @personality(...)
declare void @escape(ptr)
declare fastcc i32 @fast(i32)
declare void @free(ptr)
declare i32 @ballot() convergent

define i32 @src_wrong_without_its_handler() personality ptr @personality {
entry:
  invoke void @may_throw() to label %ok unwind label %lp
ok:
  ret i32 0
lp:
  %e = landingpad { ptr, i32 } catch ptr null
  call void @cleanup()
  ret i32 1
}

define i32 @tgt_wrong_without_its_handler() personality ptr @personality {
entry:
  call void @may_throw()
  ret i32 0
}

define i64 @src_wrong_in_a_less_aligned_slot() {
  %p = alloca <4 x i32>, align 16
  store <4 x i32> zeroinitializer, ptr %p, align 16
  call void @escape(ptr %p)
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 15
  ret i64 %r
}

define i64 @tgt_wrong_in_a_less_aligned_slot() {
  %p = alloca <4 x i32>, align 1
  store <4 x i32> zeroinitializer, ptr %p, align 16
  call void @escape(ptr %p)
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 15
  ret i64 %r
}

define i32 @src_wrong_of_a_like_intrinsic(float %x) {
  %r = call i32 @llvm.nvvm.f2i.rm(float %x)
  ret i32 %r
}

define i32 @tgt_wrong_of_a_like_intrinsic(float %x) {
  %r = call i32 @llvm.nvvm.f2i.rp(float %x)
  ret i32 %r
}

define i32 @src_wrong_without_its_convention(i32 %x) {
  %r = call fastcc i32 @fast(i32 %x)
  ret i32 %r
}

define i32 @tgt_wrong_without_its_convention(i32 %x) {
  %r = call i32 @fast(i32 %x)
  ret i32 %r
}

define <2 x float> @src_wrong_with_a_flag_on_a_reversal(<2 x float> %x) {
  %r = call <2 x float> @llvm.vector.reverse.v2f32(<2 x float> %x)
  ret <2 x float> %r
}

define <2 x float> @tgt_wrong_with_a_flag_on_a_reversal(<2 x float> %x) {
  %r = call nnan <2 x float> @llvm.vector.reverse.v2f32(<2 x float> %x)
  ret <2 x float> %r
}

define float @src_wrong_with_a_flag_on_a_copy(float %x) {
  ret float %x
}

define float @tgt_wrong_with_a_flag_on_a_copy(float %x) {
  %r = call nnan float @llvm.ssa.copy.f32(float %x)
  ret float %r
}

define void @src_wrong_in_which_loop_ends(i1 %c, i1 %d) {
entry:
  br label %a
a:
  br i1 %c, label %a, label %b, !llvm.loop !0
b:
  br i1 %d, label %b, label %x
x:
  ret void
}

define void @tgt_wrong_in_which_loop_ends(i1 %c, i1 %d) {
entry:
  br label %a
b:
  br i1 %d, label %b, label %x, !llvm.loop !0
a:
  br i1 %c, label %a, label %b
x:
  ret void
}

define i32 @src_wrong_in_a_range_at_a_large_vscale() {
  %r = call i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> splat (i32 1))
  ret i32 %r
}

define i32 @tgt_wrong_in_a_range_at_a_large_vscale() {
  %r = call range(i32 0, 17) i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> splat (i32 1))
  ret i32 %r
}

define i32 @src_wrong_in_a_case_at_a_large_vscale() {
  %r = call i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> splat (i32 1))
  switch i32 %r, label %a [i32 32, label %b]
a:
  ret i32 0
b:
  ret i32 1
}

define i32 @tgt_wrong_in_a_case_at_a_large_vscale() {
  %r = call i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> splat (i32 1))
  switch i32 %r, label %a [i32 32, label %a]
a:
  ret i32 0
b:
  ret i32 1
}

define i32 @src_wrong_in_its_result_at_a_large_vscale(ptr %p) {
  %e = extractelement <vscale x 1 x i32> splat (i32 1), i64 0
  %r = call i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> splat (i32 1))
  ret i32 %r
}

define range(i32 0, 17) i32 @tgt_wrong_in_its_result_at_a_large_vscale(ptr %p) {
  %e = extractelement <vscale x 1 x i32> splat (i32 1), i64 0
  %r = call i32 @llvm.vector.reduce.add.nxv1i32(<vscale x 1 x i32> splat (i32 1))
  ret i32 %r
}

define i8 @src_wrong_to_read_what_is_readnone(ptr readnone dereferenceable(1) %p) {
  ret i8 0
}

define i8 @tgt_wrong_to_read_what_is_readnone(ptr readnone dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret i8 0
}

define i8 @src_wrong_to_read_any_memory() memory(none) {
  ret i8 0
}

define i8 @tgt_wrong_to_read_any_memory() memory(none) {
  %v = load i8, ptr @byte
  ret i8 0
}

define void @src_wrong_to_read_beside_noalias(ptr noalias %p) {
  store i8 1, ptr %p
  ret void
}

define void @tgt_wrong_to_read_beside_noalias(ptr noalias %p) {
  %v = load i8, ptr @byte
  store i8 1, ptr %p
  ret void
}

define void @src_wrong_after_an_empty_load(ptr dereferenceable(1) %p) {
  call void @free(ptr %p)
  %z = load {}, ptr %p
  ret void
}

define void @tgt_wrong_after_an_empty_load(ptr dereferenceable(1) %p) {
  call void @free(ptr %p)
  %z = load i8, ptr %p
  ret void
}

define i32 @src_wrong_where_threads_part(i1 noundef %c) convergent {
  %r = call i32 @ballot()
  ret i32 %r
}

define i32 @tgt_wrong_where_threads_part(i1 noundef %c) convergent {
  br i1 %c, label %a, label %b
a:
  %r = call i32 @ballot()
  ret i32 %r
b:
  %s = call i32 @ballot()
  ret i32 %s
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

declare i8 @answer(i8) nounwind willreturn
declare void @check(i8)
declare void @by_value(ptr byval(i32))
declare i32 @llvm.amdgcn.ballot.i32(i1) convergent nounwind willreturn memory(none)

define void @src_wrong_below_the_preferred_alignment() {
  %a = alloca i64
  store i64 0, ptr %a, align 8
  call void @escape(ptr %a)
  ret void
}

define void @tgt_wrong_below_the_preferred_alignment() {
  %a = alloca i64, align 4
  store i64 0, ptr %a, align 8
  call void @escape(ptr %a)
  ret void
}

define i32 @src_wrong_with_a_merged_ballot(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  %x = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %x
b:
  %y = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %y
}

define i32 @tgt_wrong_with_a_merged_ballot(i1 noundef %c) {
  %x = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %x
}

define void @src_wrong_as_a_tail_call() {
  %a = alloca inalloca i32, align 4
  call void @escape(ptr %a)
  ret void
}

define void @tgt_wrong_as_a_tail_call() {
  %a = alloca inalloca i32, align 4
  tail call void @escape(ptr %a)
  ret void
}

define i32 @src_wrong_to_foresee_a_result() {
  %f = freeze i8 poison
  %r = call i8 @answer(i8 %f)
  %c = icmp ne i8 %r, %f
  call void @llvm.assume(i1 %c)
  ret i32 0
}

define i32 @tgt_wrong_to_foresee_a_result() {
  unreachable
}

define i8 @src_wrong_to_foresee_a_return(i8 noundef %y) {
  %x = add nsw i8 %y, 1
  %f = freeze i8 %x
  call void @check(i8 %f)
  %r = udiv i8 100, %f
  ret i8 %r
}

define i8 @tgt_wrong_to_foresee_a_return(i8 noundef %y) {
  %x = add nsw i8 %y, 1
  %f = freeze i8 %x
  call void @check(i8 %f)
  %r = udiv i8 100, %x
  ret i8 %r
}

define void @src_wrong_in_a_less_aligned_copy(ptr %p) {
  call void @by_value(ptr byval(i32) align 64 %p)
  ret void
}

define void @tgt_wrong_in_a_less_aligned_copy(ptr %p) {
  call void @by_value(ptr byval(i32) align 4 %p)
  ret void
}

define i32 @src_wrong_with_two_nans(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  %b = bitcast float %a to i32
  %c = xor i32 %b, %b
  ret i32 %c
}

define i32 @tgt_wrong_with_two_nans(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  %a2 = call float @llvm.sin.f32(float %x)
  %b = bitcast float %a to i32
  %b2 = bitcast float %a2 to i32
  %c = xor i32 %b, %b2
  ret i32 %c
}

define i8 @src_wrong_with_two_freezes(i8 %x, i8 noundef %a, i8 noundef %b, i8 noundef %d) {
e:
  %q = udiv i8 %a, %x
  %f = freeze i8 %x
  %g = freeze i8 %x
  %h = sub i8 %f, %g
  %c1 = icmp eq i8 %h, %d
  br i1 %c1, label %m, label %n
m:
  %c2 = icmp eq i8 %a, %d
  br i1 %c2, label %t, label %n
t:
  ret i8 %a
n:
  ret i8 77
}

define i8 @tgt_wrong_with_two_freezes(i8 %x, i8 noundef %a, i8 noundef %b, i8 noundef %d) {
e:
  %q = udiv i8 %a, %x
  %f = freeze i8 %x
  %g = freeze i8 %x
  %h = sub i8 %f, %g
  %c1 = icmp eq i8 %h, %d
  br i1 %c1, label %m, label %n
m:
  %c2 = icmp eq i8 %a, %d
  br i1 %c2, label %t, label %n
t:
  ret i8 0
n:
  ret i8 77
}

define i32 @src_right_if_the_callee_returns(i32 noundef %x, i32 noundef %y) willreturn nounwind {
  call void @cleanup()
  %r = udiv i32 %x, %y
  ret i32 %r
}

define i32 @tgt_right_if_the_callee_returns(i32 noundef %x, i32 noundef %y) willreturn nounwind {
  %r = udiv i32 %x, %y
  call void @cleanup()
  ret i32 %r
}

define i32 @src_wrong_in_another_scope(ptr %p, ptr %q) {
  store i32 1, ptr %q, !noalias !6
  %v = load i32, ptr %p, !alias.scope !5
  ret i32 %v
}

define i32 @tgt_wrong_in_another_scope(ptr %p, ptr %q) {
  store i32 1, ptr %q, !noalias !5
  %v = load i32, ptr %p, !alias.scope !5
  ret i32 %v
}

!2 = distinct !{!2}
!3 = distinct !{!3, !2}
!4 = distinct !{!4, !2}
!5 = !{!3}
!6 = !{!4}

define x86_fp80 @src_wrong_in_long_double(x86_fp80 noundef %x) {
  %r = fadd x86_fp80 %x, %x
  ret x86_fp80 %r
}

define x86_fp80 @tgt_wrong_in_long_double(x86_fp80 noundef %x) {
  %r = fmul x86_fp80 %x, %x
  ret x86_fp80 %r
}
