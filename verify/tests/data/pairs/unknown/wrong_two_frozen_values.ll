define i8 @src() {
  %a = freeze i8 poison
  %b = freeze i8 poison
  %r = select i1 undef, i8 %a, i8 %b
  ret i8 %r
}
define i8 @tgt() {
  ret i8 undef
}
