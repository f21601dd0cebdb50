define float @src(float noundef %x, i1 noundef %c) {
  %a = fdiv arcp float %x, 3.0
  %b = fdiv float %x, 3.0
  br i1 %c, label %t, label %f
t:
  ret float %a
f:
  ret float %b
}
define float @tgt(float noundef %x, i1 noundef %c) {
  %a = fdiv arcp float %x, 3.0
  %b = fdiv float %x, 3.0
  br i1 %c, label %f, label %t
t:
  ret float %a
f:
  ret float %b
}
