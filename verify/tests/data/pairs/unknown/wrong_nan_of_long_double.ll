; Each run picks its own NaN.
define i80 @src(x86_fp80 noundef %x) {
  %a = fadd x86_fp80 %x, %x
  %i = bitcast x86_fp80 %a to i80
  %j = bitcast x86_fp80 %a to i80
  %r = xor i80 %i, %j
  ret i80 %r
}

define i80 @tgt(x86_fp80 noundef %x) {
  %a = fadd x86_fp80 %x, %x
  %b = fadd x86_fp80 %x, %x
  %i = bitcast x86_fp80 %a to i80
  %j = bitcast x86_fp80 %b to i80
  %r = xor i80 %i, %j
  ret i80 %r
}
