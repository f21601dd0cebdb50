; Each of these was once miscompiled, or made rules cycle.

define i16 @product_plus_its_constant_factor(i16 %x) {
  %product = mul i16 %x, 12
  %r = add i16 %product, 12
  ret i16 %r
}

define i32 @select_of_casts_of_one_value(<4 x i8> %x) {
  %a = bitcast <4 x i8> %x to float
  %b = bitcast <4 x i8> %x to float
  %c = fcmp ugt float %b, %a
  %yes = bitcast <4 x i8> %x to i32
  %no = bitcast <4 x i8> %x to i32
  %r = select i1 %c, i32 %yes, i32 %no
  ret i32 %r
}
