; Try: peep opt examples/demo.ll --trace

; ~x - ~y is y - x.
define i32 @difference(i32 %x, i32 %y) {
  %not_x = xor i32 %x, -1
  %not_y = xor i32 %y, -1
  %r = sub i32 %not_x, %not_y
  ret i32 %r
}

; What a C compiler writes for `(x < y) != 0 ? x : y` is a minimum.
define i32 @smaller(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %as_int = zext i1 %less to i32
  %test = icmp ne i32 %as_int, 0
  %r = select i1 %test, i32 %x, i32 %y
  ret i32 %r
}

; Bytes that are widened, added and narrowed again can be added as bytes.
define i8 @checksum(i8 %a, i8 %b) {
  %wide_a = zext i8 %a to i32
  %wide_b = zext i8 %b to i32
  %scaled = mul i32 %wide_a, 8
  %sum = add i32 %scaled, %wide_b
  %r = trunc i32 %sum to i8
  ret i8 %r
}
