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
