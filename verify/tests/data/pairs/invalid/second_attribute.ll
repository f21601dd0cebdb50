; LLVM keeps only the last.
define i8 @src(i8 range(i8 0, 2) range(i8 0, 100) %x) {
  ret i8 %x
}

define i8 @tgt(i8 range(i8 0, 2) range(i8 0, 100) %x) {
  %r = and i8 %x, 1
  ret i8 %r
}
