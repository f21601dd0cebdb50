; The target promises what the source does not.
!0 = !{i64 8}

define ptr @src(i64 %x) {
  %p = inttoptr i64 %x to ptr
  ret ptr %p
}

define ptr @tgt(i64 %x) {
  %p = inttoptr i64 %x to ptr, !dereferenceable !0
  ret ptr %p
}
