define i65536 @src(i65536 %a, i65536 %b) {
  %r = mul i65536 %a, %b
  ret i65536 %r
}
define i65536 @tgt(i65536 %a, i65536 %b) {
  %r = mul i65536 %b, %a
  ret i65536 %r
}
