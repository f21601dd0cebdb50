define void @src(float noundef %x, ptr %p, ptr %q) {
  %a = fdiv arcp float %x, 3.0
  %b = fdiv float %x, 3.0
  store float %a, ptr %p
  store float %b, ptr %q
  ret void
}
define void @tgt(float noundef %x, ptr %p, ptr %q) {
  %a = fdiv arcp float %x, 3.0
  %b = fdiv float %x, 3.0
  store float %b, ptr %p
  store float %a, ptr %q
  ret void
}
