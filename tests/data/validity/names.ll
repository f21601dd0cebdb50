@llvm.umin.i8 = global i8 0
declare i8 @llvm.umax.i32(i8, i8)
declare i8 @llvm.smin.i8(i8)

define i8 @variable(i8 %a, i8 %b) {
  %c = icmp ult i8 %a, %b
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

define i32 @other_type(i32 %a, i32 %b) {
  %c = icmp ugt i32 %a, %b
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

define i8 @other_parameters(i8 %a, i8 %b) {
  %c = icmp slt i8 %a, %b
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

define i8 @misnamed(i8 %a, i8 %b) {
  %r = call i8 @llvm.smax.i16(i8 %a, i8 %b)
  ret i8 %r
}

define i16 @needs_that_name(i16 %a, i16 %b) {
  %c = icmp sgt i16 %a, %b
  %r = select i1 %c, i16 %a, i16 %b
  ret i16 %r
}

define i8 @dual_needs_that_name(i8 %a, i8 %b, ptr %p) {
  %x = xor i8 %a, -1
  %y = xor i8 %b, -1
  %most = call i8 @llvm.smax.i8(i8 %x, i8 %y)
  %d = sub i8 %x, %most
  store i8 %d, ptr %p
  ret i8 %most
}
