define half @src(half %x, half %y, half %z) {
  %a = fmul half %x, %y
  %r = fadd contract half %a, %z
  ret half %r
}
define half @tgt(half %x, half %y, half %z) {
  %a = fmul contract half %x, %y
  %r = fadd contract half %a, %z
  ret half %r
}
