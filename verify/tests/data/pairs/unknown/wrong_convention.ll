; An intrinsic has the usual convention.
define i8 @src(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = call spir_func i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}
