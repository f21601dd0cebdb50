target datalayout = "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8-a:8"
declare i8 @llvm.umin.i8(i8, i8) addrspace(0)
define i8 @f(i8 %a, i8 %b) addrspace(1) {
  %c = icmp ult i8 %a, %b
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}
