; Shapes that compilers of Rust and C leave across blocks.
declare range(i8 -1, 2) i8 @llvm.ucmp.i8.i32(i32, i32)
declare void @use(i64)
@g = global i8 0

define i1 @three_way_compare_as_llvm_declares_it(i32 %a, i32 %b) {
  %order = call range(i8 -1, 3) i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  %less = icmp eq i8 %order, -1
  ret i1 %less
}

define ptr @field_of_a_constant() {
  %inner = extractvalue <{ i8, [2 x ptr] }> <{ i8 poison, [2 x ptr] [ptr null, ptr @g] }>, 1
  %field = extractvalue [2 x ptr] %inner, 1
  ret ptr %field
}

define void @select_past_its_branch(i1 %some, i64 %x) {
entry:
  %payload = select i1 %some, i64 %x, i64 undef
  br i1 %some, label %yes, label %no
yes:
  call void @use(i64 %payload)
  ret void
no:
  ret void
}

define i64 @select_where_its_branch_joins(i1 %some, i64 %x) {
entry:
  br i1 %some, label %yes, label %join
yes:
  %next = add i64 %x, 1
  br label %join
join:
  %payload = phi i64 [ %next, %yes ], [ undef, %entry ]
  %r = select i1 %some, i64 %payload, i64 0
  ret i64 %r
}
