declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
define void @f(ptr %p, i1 %c) {
e:
  %z = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  br i1 false, label %l, label %x
l:
  %t = phi x86_amx [ %z, %e ], [ %n, %l ]
  %n = call x86_amx @llvm.x86.tdpbssd.internal(i16 8, i16 8, i16 8, x86_amx %t, x86_amx %z, x86_amx %z)
  call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 64, x86_amx %n)
  br i1 %c, label %l, label %x
x:
  ret void
}
