define bfloat @src(bfloat noundef %x, bfloat noundef %y) {
  %n = fneg reassoc bfloat %y
  %a = fsub reassoc bfloat %x, %n
  ret bfloat %a
}
define bfloat @tgt(bfloat noundef %x, bfloat noundef %y) {
  %a = fadd reassoc bfloat %x, %y
  ret bfloat %a
}
