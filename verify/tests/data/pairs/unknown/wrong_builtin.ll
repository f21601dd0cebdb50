; The target lets the compiler assume what `malloc` does.
declare ptr @malloc(i64)

define ptr @src() {
  %r = call ptr @malloc(i64 4) nobuiltin
  ret ptr %r
}

define ptr @tgt() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
