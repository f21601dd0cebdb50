define float @src(float noundef %x, i1 noundef %c) {
  %a = fdiv arcp float %x, 3.0
  %b = fdiv float %x, 3.0
  %r = select i1 %c, float %a, float %b
  ret float %r
}
define float @tgt(float noundef %x, i1 noundef %c) {
  %a = fdiv arcp float %x, 3.0
  %b = fdiv float %x, 3.0
  %r = select i1 %c, float %b, float %a
  ret float %r
}
