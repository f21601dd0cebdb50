; Wrong pairs with control flow, events and loops.

define ptr @src_pointer_to_null(ptr %p) {
  %c = icmp eq ptr %p, null
  %r = select i1 %c, ptr %p, ptr @g
  ret ptr %r
}

define ptr @tgt_pointer_to_null(ptr %p) {
  ret ptr @g
}

define i8 @src_default_is_reached(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 0, label %zero i8 1, label %one ]
zero:
  ret i8 5
one:
  ret i8 6
other:
  ret i8 7
}

define i8 @tgt_default_is_reached(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 0, label %zero i8 1, label %one ]
zero:
  ret i8 5
one:
  ret i8 6
other:
  unreachable
}

define i8 @src_division_hoisted(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %yes, label %done
yes:
  %q = udiv i8 %x, %y
  br label %done
done:
  %r = phi i8 [ %q, %yes ], [ 0, %entry ]
  ret i8 %r
}

define i8 @tgt_division_hoisted(i1 %c, i8 %x, i8 %y) {
  %q = udiv i8 %x, %y
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

define i8 @src_select_to_branch(i1 %c, i8 %x, i8 %y) {
  %q = mul i8 %x, %y
  %r = select i1 %c, i8 %q, i8 0
  ret i8 %r
}

define i8 @tgt_select_to_branch(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %yes, label %done
yes:
  %q = mul i8 %x, %y
  br label %done
done:
  %r = phi i8 [ %q, %yes ], [ 0, %entry ]
  ret i8 %r
}

define i32 @src_division_before_a_call(i32 noundef %x) {
  call void @use(i32 %x)
  %q = udiv i32 9, %x
  ret i32 %q
}

define i32 @tgt_division_before_a_call(i32 noundef %x) {
  %q = udiv i32 9, %x
  call void @use(i32 %x)
  ret i32 %q
}

define void @src_call_dropped(i32 %x) {
  call void @use(i32 %x)
  ret void
}

define void @tgt_call_dropped(i32 %x) {
  ret void
}

define void @src_calls_swapped() {
  call void @use(i32 1)
  call void @use(i32 2)
  ret void
}

define void @tgt_calls_swapped() {
  call void @use(i32 2)
  call void @use(i32 1)
  ret void
}

define void @src_other_value_stored(ptr %p, i32 %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  ret void
}

define void @tgt_other_value_stored(ptr %p, i32 %x) {
  %y = add nsw i32 %x, 1
  store i32 %y, ptr %p
  ret void
}

define i32 @src_ninth_round(i32 %n) {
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

define i32 @tgt_ninth_round(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = and i32 %i, 7
  call void @use(i32 %low)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

declare void @use(i32)

@g = global i32 0, align 4

declare void @clobber()

define i8 @src_stored_on_the_other_path(i1 %c, ptr %p) {
entry:
  br i1 %c, label %A, label %B
A:
  store i8 1, ptr %p
  %a = load i8, ptr %p
  ret i8 %a
B:
  call void @clobber()
  %b = load i8, ptr %p
  ret i8 %b
}

define i8 @tgt_stored_on_the_other_path(i1 %c, ptr %p) {
entry:
  br i1 %c, label %A, label %B
A:
  store i8 1, ptr %p
  ret i8 1
B:
  call void @clobber()
  ret i8 1
}

define i8 @src_defined_on_the_other_path(i1 %c, ptr %p) {
entry:
  br i1 %c, label %A, label %B
A:
  %a = load i8, ptr %p, !noundef !{}
  %a2 = load i8, ptr %p
  ret i8 %a2
B:
  %b = load i8, ptr %p
  %f = freeze i8 %b
  ret i8 %f
}

define i8 @tgt_defined_on_the_other_path(i1 %c, ptr %p) {
entry:
  %b = load i8, ptr %p
  ret i8 %b
}

define i8 @src_hoisted_with_noundef(i1 %c, ptr dereferenceable(1) %p) {
entry:
  br i1 %c, label %A, label %B
A:
  %a = load i8, ptr %p, !noundef !{}
  ret i8 %a
B:
  ret i8 0
}

define i8 @tgt_hoisted_with_noundef(i1 %c, ptr dereferenceable(1) %p) {
entry:
  %a = load i8, ptr %p, !noundef !{}
  %r = select i1 %c, i8 %a, i8 0
  ret i8 %r
}

define ptr @src_padded_lanes(ptr %p) {
  %r = getelementptr <4 x i24>, ptr %p, i64 0, i64 1
  ret ptr %r
}

define ptr @tgt_padded_lanes(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 4
  ret ptr %r
}

define i8 @src_two_freezes_taken_for_one(i8 %x, i8 noundef %a, i8 noundef %b) {
e:
  %o = or i8 %x, 1
  %d = udiv i8 %a, %o
  %f = freeze i8 %x
  %g = freeze i8 %x
  %c1 = icmp eq i8 %f, %a
  %c2 = icmp eq i8 %g, %b
  %c = and i1 %c1, %c2
  br i1 %c, label %t, label %n
t:
  %r = sub i8 %a, %b
  ret i8 %r
n:
  ret i8 77
}

define i8 @tgt_two_freezes_taken_for_one(i8 %x, i8 noundef %a, i8 noundef %b) {
e:
  %o = or i8 %x, 1
  %d = udiv i8 %a, %o
  %f = freeze i8 %x
  %g = freeze i8 %x
  %c1 = icmp eq i8 %f, %a
  %c2 = icmp eq i8 %g, %b
  %c = and i1 %c1, %c2
  br i1 %c, label %t, label %n
t:
  ret i8 0
n:
  ret i8 77
}

define i32 @src_zero_that_changes_its_sign() {
  %a = fadd nsz float 0.0, 0.0
  %b = bitcast float %a to i32
  %c = xor i32 %b, %b
  ret i32 %c
}

define i32 @tgt_zero_that_changes_its_sign() {
  %a = select i1 undef, float 0.0, float -0.0
  %b = bitcast float %a to i32
  %c = xor i32 %b, %b
  ret i32 %c
}

define i32 @src_stored_choice(ptr %p) {
  %f = freeze i8 poison
  store i8 %f, ptr %p
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, %f
  call void @llvm.assume(i1 %c)
  ret i32 0
}

define i32 @tgt_stored_choice(ptr %p) {
  unreachable
}
