declare void @use(i32)

define i32 @fires(i32 range(i32 1, 99) %x) {
  %a = add nuw i32 %x, 1
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @opcode(i32 range(i32 1, 99) %x) {
  %a = xor i32 %x, 1
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @flag(i32 range(i32 1, 99) %x) {
  %a = add i32 %x, 1
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @not_constant(i32 range(i32 1, 99) %x) {
  %a = add nuw i32 %x, 1
  %r = shl i32 %a, %x
  ret i32 %r
}

define i8 @type(i8 %x) {
  %a = add nuw i8 %x, 1
  %r = shl i8 %a, 2
  ret i8 %r
}

define i32 @clause(i32 range(i32 1, 99) %x) {
  %a = add nuw i32 %x, 1
  %r = shl i32 %a, 9
  ret i32 %r
}

define i32 @fact(i32 %x) {
  %a = add nuw i32 %x, 1
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @extra_use(i32 range(i32 1, 99) %x) {
  %a = add nuw i32 %x, 1
  call void @use(i32 %a)
  %r = shl i32 %a, 2
  ret i32 %r
}

define i32 @earlier_rule(i32 range(i32 1, 99) %x) {
  %a = add nuw i32 %x, -2147483648
  %r = shl i32 %a, 2
  ret i32 %r
}
