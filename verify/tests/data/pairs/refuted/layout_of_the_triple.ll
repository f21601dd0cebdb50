target triple = "x86_64-unknown-linux-gnu"
define ptr @src(ptr %p) {
  %r = getelementptr {i32, i64}, ptr %p, i64 0, i32 1
  ret ptr %r
}
define ptr @tgt(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 4
  ret ptr %r
}
