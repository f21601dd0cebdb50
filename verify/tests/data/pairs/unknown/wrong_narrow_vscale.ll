; It is poison where it does not fit.
define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %v = call i1 @llvm.vscale.i1()
  %r = and i1 %v, false
  ret i1 %r
}
