; Right pairs with control flow, events and loops.

define ptr @src_null_has_no_provenance(ptr %p) {
  %c = icmp eq ptr %p, null
  %r = select i1 %c, ptr null, ptr %p
  ret ptr %r
}

define ptr @tgt_null_has_no_provenance(ptr %p) {
  ret ptr %p
}

define i8 @src_switch_to_sum(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 0, label %zero i8 1, label %one ]
zero:
  ret i8 5
one:
  ret i8 6
other:
  unreachable
}

define i8 @tgt_switch_to_sum(i8 %x) {
  %r = add nuw i8 %x, 5
  ret i8 %r
}

define i8 @src_branch_to_select(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %yes, label %done
yes:
  %q = mul i8 %x, %y
  br label %done
done:
  %r = phi i8 [ %q, %yes ], [ 0, %entry ]
  ret i8 %r
}

define i8 @tgt_branch_to_select(i1 %c, i8 %x, i8 %y) {
  %q = mul i8 %x, %y
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

define void @src_operand_of_a_call(i32 %x) {
  %y = mul i32 %x, 2
  call void @use(i32 %y)
  ret void
}

define void @tgt_operand_of_a_call(i32 %x) {
  %y = shl i32 %x, 1
  call void @use(i32 %y)
  ret void
}

define i32 @src_dead_load(ptr %p) {
  %v = load i32, ptr %p
  ret i32 0
}

define i32 @tgt_dead_load(ptr %p) {
  ret i32 0
}

define i32 @src_stored_value(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt_stored_value(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}

define i32 @src_range_of_a_load(ptr %p) {
  %v = load i32, ptr %p, !range !0
  %r = and i32 %v, 15
  ret i32 %r
}

define i32 @tgt_range_of_a_load(ptr %p) {
  %v = load i32, ptr %p, !range !0
  ret i32 %v
}

define i64 @src_assumed_alignment(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  %a = ptrtoint ptr %p to i64
  %r = and i64 %a, 7
  ret i64 %r
}

define i64 @tgt_assumed_alignment(ptr %p) {
  ret i64 0
}

define i64 @src_aligned_global() {
  %a = ptrtoint ptr @g to i64
  %r = and i64 %a, 3
  ret i64 %r
}

define i64 @tgt_aligned_global() {
  ret i64 0
}

define i32 @src_counter_does_not_wrap(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

define i32 @tgt_counter_does_not_wrap(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

declare void @use(i32)

@g = global i32 0, align 4

!0 = !{i32 0, i32 10}

define i5 @src_rounding_may_overflow(i5 %x) {
  %r = call i5 @llvm.umul.fix.i5(i5 10, i5 %x, i32 3)
  ret i5 %r
}

define i5 @tgt_rounding_may_overflow(i5 %x) {
  %r = call i5 @llvm.umul.fix.i5(i5 %x, i5 10, i32 3)
  ret i5 %r
}

declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @personality(...)

define i1 @src_dereferenceable_twice(ptr dereferenceable(4) dereferenceable_or_null(8) %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt_dereferenceable_twice(ptr dereferenceable(4) dereferenceable_or_null(8) %p) {
  ret i1 false
}

define i32 @src_read_before_its_lifetime() {
  %a = alloca i32
  %v = load i32, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  ret i32 %v
}

define i32 @tgt_read_before_its_lifetime() {
  ret i32 poison
}

define i32 @src_invoke_of_a_pure_function(i32 %x) personality ptr @personality {
e:
  %r = invoke i32 @pure(i32 %x) to label %ok unwind label %bad
ok:
  ret i32 %r
bad:
  %l = landingpad {ptr,i32} cleanup
  ret i32 0
}

define i32 @tgt_invoke_of_a_pure_function(i32 %x) personality ptr @personality {
e:
  %r = invoke i32 @pure(i32 %x) to label %ok unwind label %bad
ok:
  ret i32 %r
bad:
  %l = landingpad {ptr,i32} cleanup
  ret i32 0
}

define double @src_sum_of_undef_and_zero() {
  %r = fadd double undef, -0.0
  ret double %r
}

define double @tgt_sum_of_undef_and_zero() {
  ret double undef
}
