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

define <4 x i8> @halves_of_one_lane_dealt_to_two(<2 x i16> %x) {
  %swapped = shufflevector <2 x i16> %x, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %bytes = bitcast <2 x i16> %swapped to <4 x i8>
  %r = shufflevector <4 x i8> %bytes, <4 x i8> poison, <4 x i32> <i32 poison, i32 3, i32 2, i32 poison>
  ret <4 x i8> %r
}

define <2 x i16> @parts_of_a_joined_lane_repeated(i1 %c, <2 x i8> %a, <2 x i8> %b) {
  %x = select i1 %c, <2 x i8> %a, <2 x i8> %b
  %swapped = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %word = bitcast <2 x i8> %swapped to <1 x i16>
  %r = shufflevector <1 x i16> %word, <1 x i16> poison, <2 x i32> zeroinitializer
  ret <2 x i16> %r
}

; As a constant expression, this would be any pointer.
define ptr @address_of_narrow_undef() {
  %p = inttoptr i4 undef to ptr
  ret ptr %p
}
